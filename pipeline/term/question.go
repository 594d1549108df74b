package term

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrNoTerminal is the error of a question that nobody can be asked.
var ErrNoTerminal = errors.New("there is no terminal to ask on")

// Open opens the controlling terminal, which is there even when stdin is a pipe.
func Open() (*os.File, error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return nil, ErrNoTerminal
	}
	return tty, nil
}

// Question shows prompt on tty, and returns the line that is typed after it,
// trimmed. Keys that were typed before are discarded: they
// were not meant as an answer.
func Question(ctx context.Context, tty *os.File, prompt string) (string, error) {
	fd := int(tty.Fd())
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return "", ErrNoTerminal
	}
	// A pager or a line editor in the same terminal may have left it raw.
	cooked := *modes
	cooked.Lflag |= unix.ECHO | unix.ICANON | unix.ISIG
	cooked.Iflag |= unix.ICRNL
	cooked.Oflag |= unix.OPOST
	if err := unix.IoctlSetTermios(fd, setModesAndFlush, &cooked); err != nil {
		return "", ErrNoTerminal
	}
	defer unix.IoctlSetTermios(fd, setModes, modes) //nolint:errcheck // it fails only on a terminal that is gone
	if _, err := tty.WriteString(prompt); err != nil {
		return "", ErrNoTerminal
	}

	typed := make(chan string, 1)
	go func() {
		line, err := bufio.NewReader(tty).ReadString('\n')
		if err != nil { // Ctrl-D
			line = ""
			_, _ = tty.WriteString("\n")
		}
		typed <- line
	}()
	select {
	case line := <-typed:
		return strings.TrimSpace(line), nil
	case <-ctx.Done():
		_, _ = tty.WriteString("\n")
		return "", context.Cause(ctx)
	}
}

// Confirm asks a question on tty to which only y or yes is a yes.
func Confirm(ctx context.Context, tty *os.File, question string) (bool, error) {
	typed, err := Question(ctx, tty, question+" [y/N] ")
	return strings.EqualFold(typed, "y") || strings.EqualFold(typed, "yes"), err
}
