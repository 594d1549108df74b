package term

import (
	"os"

	"golang.org/x/sys/unix"
)

// Pending reports whether input is waiting on the terminal f. On macOS poll
// does not work on a terminal.
func Pending(f *os.File) bool {
	var readable unix.FdSet
	readable.Set(int(f.Fd()))
	n, err := unix.Select(int(f.Fd())+1, &readable, nil, nil, &unix.Timeval{})
	return err == nil && n > 0
}

// Discard drops the keys that were typed on the terminal f and not yet read.
func Discard(f *os.File) {
	if modes, err := unix.IoctlGetTermios(int(f.Fd()), getModes); err == nil && Foreground(f) {
		_ = unix.IoctlSetTermios(int(f.Fd()), setModesAndFlush, modes)
	}
}
