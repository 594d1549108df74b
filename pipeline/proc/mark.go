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

// End asks the processes with the mark to end, and kills what is left after a moment.
func (m Mark) End() {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		marked := slices.DeleteFunc(Living(), func(p Process) bool { return !m.On(p) })
		if len(marked) == 0 {
			return
		}
		for _, p := range marked {
			_ = syscall.Kill(p.PID, sig)
		}
		waitGone(marked, grace)
	}
}
