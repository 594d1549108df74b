package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"
)

// The exit statuses that are hmm's own.
const (
	StatusFailed     = 1
	StatusUsage      = 2
	StatusTimeout    = 124
	StatusMissing    = 127
	StatusBrokenPipe = 128 + int(syscall.SIGPIPE)
)

// Exit is the error of a command that has nothing more to say than its status.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

type statusError struct {
	error
	status int
}

// Errorf returns an error that ends a command with status.
func Errorf(status int, format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), status}
}

// Usagef returns an error about the command line.
func Usagef(format string, args ...any) error { return Errorf(StatusUsage, format, args...) }

// Status returns the exit status that err stands for.
func Status(err error) int {
	if err == nil {
		return 0
	}
	if sig, ok := errors.AsType[Signal](err); ok {
		return 128 + int(sig)
	}
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit)
	}
	if e, ok := errors.AsType[statusError](err); ok {
		return e.status
	}
	if errors.Is(err, syscall.EPIPE) {
		return StatusBrokenPipe
	}
	return StatusFailed
}

// Reportable reports whether err needs a message. A reader that went away
// needs none, as with any filter.
func Reportable(err error) bool {
	_, said := errors.AsType[Exit](err)
	return err != nil && !said && !errors.Is(err, syscall.EPIPE)
}

// Reason strips the operation and path from a file error, for a message that
// names them in its own words.
func Reason(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// WriteError describes a failed write to stdout. It passes nil through.
func WriteError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the output: %w", Reason(err))
}

// WithTimeout applies --timeout, where zero means none.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, Errorf(StatusTimeout, "timed out after %s; --timeout sets the limit", limit))
}
