package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"

	"hmm/pipeline/proc"
)

// Tether ties hmm and its source together, so that Codex stops whichever of
// them is killed. It is a socket: the source writes the process group that it
// has started, and each side reads end-of-file when the other is gone.
type Tether struct{ socket *os.File }

// NewTether returns hmm's side, and the file to hand to the source.
func NewTether() (Tether, *os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return Tether{}, nil, fmt.Errorf("cannot connect the stages: %w", err)
	}
	return Tether{Inherited(fds[0])}, Inherited(fds[1]), nil
}

// Inherited wraps a descriptor, and keeps it from this process's own children.
func Inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "descriptor "+strconv.Itoa(fd))
}

// Reap ends what a source that is gone has left running.
func (t Tether) Reap() {
	defer t.socket.Close()
	reports, _ := io.ReadAll(t.socket)
	lines := strings.Split(strings.TrimSpace(string(reports)), "\n")
	number, mark, _ := strings.Cut(lines[len(lines)-1], " ")
	if group, _ := strconv.Atoi(number); group > 1 {
		proc.EndGroup(group)
		proc.Mark(mark).End()
	}
}

// HoldTether returns the source's side, and a context that ends when hmm is
// gone. With fd zero, as in a pipe built by hand, there is no other side.
func HoldTether(ctx context.Context, fd int) (Tether, context.Context) {
	if fd == 0 {
		return Tether{}, ctx
	}
	t := Tether{Inherited(fd)}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		_, _ = t.socket.Read(make([]byte, 1))
		cancel(errors.New("hmm was killed"))
	}()
	return t, ctx
}

// Report names the process group that is running now, or zero for none, and
// the mark of what it starts outside that group, if there is one.
func (t Tether) Report(group int, mark proc.Mark) {
	if t.socket != nil {
		_, _ = fmt.Fprintln(t.socket, group, mark)
	}
}
