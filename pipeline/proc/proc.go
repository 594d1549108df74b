// Package proc identifies processes, and ends a process group with all that it started.
package proc

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// grace is how long a group gets to save its work.
const grace = 1500 * time.Millisecond

// Process is an entry of the process table. PID and Start together are never reused.
type Process struct {
	PID, Parent, Group int
	Start              int64 // in a unit of the system's own
	Zombie             bool
}

// EndGroup interrupts the process group, and kills what is left of it after a
// moment. Descendants in other groups go too: Codex starts each command in a
// session of its own, and without a sandbox those would outlive it. The group
// must be a session of its own, so that no descendant shares a group with others.
// It reports whether the leader was still there, to find them by.
func EndGroup(group int) (led bool) {
	if syscall.Kill(-group, 0) != nil {
		return false
	}
	family := descendants(table(), func(p Process) bool { return p.Group == group })
	// A launcher passes the signal on, and Codex takes a second one as "quit now".
	if led = alive(group); led {
		_ = syscall.Kill(group, syscall.SIGINT)
	} else {
		_ = syscall.Kill(-group, syscall.SIGINT)
	}
	// A command is signalled by its group, which has what it forked a moment ago too.
	groups := []int{group}
	for _, p := range family {
		if !slices.Contains(groups, p.Group) {
			groups = append(groups, p.Group)
			_ = syscall.Kill(-p.Group, syscall.SIGTERM)
		}
	}
	if waitGone(family, grace) && !slices.ContainsFunc(groups, func(g int) bool { return syscall.Kill(-g, 0) == nil }) {
		return led
	}
	family = descendants(table(), func(p Process) bool { return slices.Contains(groups, p.Group) || slices.ContainsFunc(family, p.is) })
	for _, p := range family {
		if p.running() {
			_ = syscall.Kill(-p.Group, syscall.SIGKILL)
		}
	}
	waitGone(family, grace/3)
	return led
}

// Status returns how a child ended, as a shell would give it, and the signal
// that it died of, which is zero if it exited.
func Status(state *os.ProcessState) (status int, sig syscall.Signal) {
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), wait.Signal()
	}
	return state.ExitCode(), 0
}

// JoinParent moves an MCP server of a turn into the process group of its
// client. Codex 0.177 waits two seconds for a server's own group to empty,
// which it cannot do, since Codex has not reaped the server yet.
func JoinParent() {
	if group, err := syscall.Getpgid(syscall.Getppid()); err == nil {
		_ = syscall.Setpgid(0, group)
	}
}

func alive(pid int) bool {
	p, found := Find(pid)
	return found && !p.Zombie
}

func (p Process) is(other Process) bool { return p.PID == other.PID && p.Start == other.Start }

func (p Process) running() bool {
	now, ok := Find(p.PID)
	return ok && now.is(p) && !now.Zombie
}

func waitGone(family []Process, limit time.Duration) bool {
	for deadline := time.Now().Add(limit); slices.ContainsFunc(family, Process.running); {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(2 * time.Millisecond)
	}
	return true
}

// descendants returns the processes that root picks, and all below them.
func descendants(all []Process, root func(Process) bool) []Process {
	var family []Process
	children := map[int][]Process{}
	for _, p := range all {
		if root(p) {
			family = append(family, p)
		} else {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i].PID]...)
	}
	return family
}

// Living returns the process table without its zombies.
func Living() []Process {
	return slices.DeleteFunc(table(), func(p Process) bool { return p.Zombie })
}
