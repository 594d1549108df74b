// Package cli is the frame of every hmm executable: its flags, its signals,
// and the way from an error to an exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"hmm/pipeline/term"
)

// Version is the version of hmm.
const Version = "0.1.0"

// cleanupLimit is how long a command may go on after a signal.
const cleanupLimit = 5 * time.Second

// OneThread is for the environment of a stage. A turn's events are few, and
// threads that look for work only slow the other stages' start. Spelled so, it
// can be told from a person's own setting, and kept from the stage's children.
const OneThread = "GOMAXPROCS=01"

// Streams are a command's standard files.
type Streams struct{ In, Out, Err *os.File }

// Main runs a command and ends the process. A signal cancels the context, with
// a Signal as its cause; once run has cleaned up, the process dies of it.
func Main(name string, run func(ctx context.Context, args []string, std Streams) error) {
	if "GOMAXPROCS="+os.Getenv("GOMAXPROCS") == OneThread {
		_ = os.Unsetenv("GOMAXPROCS")
	}
	if time.AfterFunc(catchDelay, CatchSignals); runtime.GOOS != "linux" {
		CatchSignals()
	}
	err := run(signalled, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr})

	if sig, ok := errors.AsType[Signal](errors.Join(context.Cause(signalled), err)); ok {
		sig.die()
	}
	if Reportable(err) {
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, term.Safe(err.Error()))
	}
	os.Exit(Status(err))
}

// Catching signals takes a thread, and a tenth of a short command's time. So it
// waits a moment, in which a signal ends the process at once. On Linux that
// harms nothing: the stages that are left clean up, and the kernel tells Codex.
const catchDelay = 25 * time.Millisecond

var signalled, cancelSignalled = context.WithCancelCause(context.Background())

// CatchSignals starts catching now. Call it before a change that only this
// process can undo, such as to the terminal's modes.
var CatchSignals = sync.OnceFunc(func() {
	// SIGPIPE is caught so that a write fails and the cleanup runs. Ignoring it
	// instead would pass on to the commands that Codex starts.
	wanted := []os.Signal{syscall.SIGPIPE, syscall.SIGTERM, syscall.SIGQUIT}
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if !signal.Ignored(sig) { // as under nohup
			wanted = append(wanted, sig)
		}
	}
	caught := make(chan os.Signal, len(wanted))
	signal.Notify(caught, wanted...)
	go func() {
		for sig := range caught {
			if number, ok := sig.(syscall.Signal); ok && number != syscall.SIGPIPE {
				cancelSignalled(Signal(number))
				time.Sleep(cleanupLimit)
				Signal(number).die()
			}
		}
	}()
})

// Signal is the error of a command that must die of a signal.
type Signal syscall.Signal

func (s Signal) Error() string { return "stopped by a signal: " + syscall.Signal(s).String() }

func (s Signal) die() {
	// Go's own answer to SIGQUIT is a stack trace.
	if sig := syscall.Signal(s); sig != syscall.SIGQUIT {
		signal.Reset(sig)
		_ = syscall.Kill(os.Getpid(), sig)
		time.Sleep(time.Second)
	}
	os.Exit(Status(s))
}
