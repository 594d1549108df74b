package term

import (
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Foreground reports whether f is a terminal that this process may change or
// read. A job in the background would be stopped for trying.
func Foreground(f *os.File) bool {
	group, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// Remember returns a function that puts the terminal f back as it is now, for
// when a process died while it was drawing there.
func Remember(f *os.File) (restore func()) {
	modes, err := term.GetState(int(f.Fd()))
	return func() {
		if err == nil && Foreground(f) {
			_ = term.Restore(int(f.Fd()), modes)
			_, _ = f.WriteString("\r\x1b[0m\x1b[K")
		}
	}
}

// Mute stops the terminal f from echoing keys, until restore is called.
func Mute(f *os.File) (restore func()) {
	fd := int(f.Fd())
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil || !Foreground(f) {
		return func() {}
	}
	muted := *modes
	muted.Lflag &^= unix.ECHO
	_ = unix.IoctlSetTermios(fd, setModes, &muted)
	return func() {
		if Foreground(f) {
			_ = unix.IoctlSetTermios(fd, setModes, modes)
		}
	}
}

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
