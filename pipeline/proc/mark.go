package proc

import (
	"bytes"
	"slices"
	"syscall"
)

// Mark is an entry of an environment, NAME=value, that only one process and
// what it starts have. It finds them once no parent leads to them.
type Mark string

// On reports whether p was started with the mark.
func (m Mark) On(p Process) bool {
	return m != "" && bytes.Contains(environment(p.PID), []byte(m+"\x00"))
}

// outside returns the living processes with the mark, but for those that root picks and all below them.
func (m Mark) outside(root func(Process) bool) []Process {
	all := table()
	inside := descendants(all, root)
	return slices.DeleteFunc(all, func(p Process) bool { return p.Zombie || !m.On(p) || slices.ContainsFunc(inside, p.is) })
}

// Daemons returns the processes with the mark that have cut their ties to a
// group. That cannot be told once its leader is gone.
func (m Mark) Daemons(group int) []Process {
	if !alive(group) {
		return nil
	}
	return m.outside(func(p Process) bool { return p.Group == group })
}

// End asks the processes with the mark to end, and kills what is left after a
// moment. The spared go on, with all that they have started.
func (m Mark) End(spared ...Process) {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		marked := m.outside(func(p Process) bool {
			return slices.ContainsFunc(spared, func(daemon Process) bool { return p.is(daemon) || p.Group == daemon.Group })
		})
		if len(marked) == 0 {
			return
		}
		for _, p := range marked {
			_ = syscall.Kill(p.PID, sig)
		}
		waitGone(marked, grace)
	}
}
