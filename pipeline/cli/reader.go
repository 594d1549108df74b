package cli

import (
	"context"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// WhileRead returns a context that ends with EPIPE soon after the reader of
// out has gone. A write would tell too, but the next one can be minutes away.
// The reader must be missed twice, so that a turn whose answer was all that
// `head` wanted can still end well.
func WhileRead(ctx context.Context, out *os.File) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	fd := int32(out.Fd())
	go func() {
		tick := time.Tick(400 * time.Millisecond)
		for missed := 0; missed < 2; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			fds := []unix.PollFd{{Fd: fd, Events: unix.POLLOUT}}
			if _, err := unix.Poll(fds, 0); err == nil && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
				missed++
			}
		}
		cancel(syscall.EPIPE)
	}()
	return ctx, func() { cancel(nil) }
}
