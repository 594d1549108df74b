// Package group signals and ends a process group, but only while it is still
// the one that was started: a pid that has been reused is left alone.
package group

import (
	"errors"
	"slices"
	"syscall"
	"time"

	"hmm/pipeline/proc"
)

// MarkVariable holds a launch's Mark in its environment.
const MarkVariable = "HMM_PROC_LAUNCH"

// killLimit bounds the wait after KILL, which cannot end a process that is
// stuck in the kernel or belongs to another user.
const killLimit = 5 * time.Second

// Group is a process group, by the identity of its leader.
type Group struct {
	PID   int
	Start int64
	Realm string
	Mark  string

	// watched says that the leader is this process's child. A group's id is not
	// reused while it has members, so those left when the child ends are its own.
	watched bool
}

// Of returns the group of a child that leads one, and has not been waited for.
func Of(pid int, mark string) Group {
	leader, _ := proc.Find(pid)
	return Group{pid, leader.Start, proc.Realm(), mark, true}
}

// Recover completes a group that was recorded before its leader had a pid.
func (g Group) Recover() Group {
	if g.PID != 0 {
		return g
	}
	for _, p := range proc.Living() {
		if p.PID == p.Group && (g.PID == 0 || p.Start < g.Start) && g.marks(p) {
			g.PID, g.Start, g.Realm = p.PID, p.Start, proc.Realm()
		}
	}
	return g
}

func (g Group) marks(p proc.Process) bool { return proc.Mark(MarkVariable + "=" + g.Mark).On(p) }

// Alive reports whether any member is left.
func (g Group) Alive() bool {
	if g.PID <= 1 || !g.watched && g.Realm != proc.Realm() {
		return false
	}
	leader, found := proc.Find(g.PID)
	switch {
	case found && leader.Start != g.Start:
		return false
	case found && !leader.Zombie:
		return true
	case syscall.Kill(-g.PID, 0) == syscall.ESRCH:
		return false
	}
	return slices.ContainsFunc(proc.Living(), func(p proc.Process) bool {
		return p.Group == g.PID && (found || g.watched || g.marks(p))
	})
}

// Signal sends sig to every member.
func (g Group) Signal(sig syscall.Signal) error {
	if !g.Alive() {
		return syscall.ESRCH
	}
	return syscall.Kill(-g.PID, sig)
}

// End sends TERM, and KILL to what is left after grace or once hurry is closed.
// It reports whether it came to that. A close of exited only makes it look sooner.
func (g Group) End(grace time.Duration, exited, hurry <-chan struct{}) (killed bool) {
	if errors.Is(g.Signal(syscall.SIGTERM), syscall.ESRCH) {
		return false
	}
	g.watched = true              // from here on it is never out of sight for long
	_ = g.Signal(syscall.SIGCONT) // a stopped process cannot act on TERM
	if g.waitGone(grace, exited, hurry) {
		return false
	}
	_ = g.Signal(syscall.SIGKILL)
	g.waitGone(killLimit, nil, nil)
	return true
}

// waitGone has to poll: nothing tells when a group has become empty.
func (g Group) waitGone(limit time.Duration, exited, hurry <-chan struct{}) bool {
	deadline := time.After(limit)
	for pause := time.Millisecond; g.Alive(); pause = min(2*pause, 50*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-exited:
			exited = nil
		case <-deadline:
			return !g.Alive()
		case <-hurry:
			return !g.Alive()
		}
	}
	return true
}
