// Package child runs a command so that neither it nor anything that it started
// outlives its time, the turn or the stage.
package child

import (
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"

	"hmm/pipeline"
	"hmm/pipeline/proc"
)

// ErrTimeout is the error of a command that ran out of time.
var ErrTimeout = errors.New("timed out")

// Run runs cmd, and returns its status as a shell would give it.
func Run(ctx context.Context, cmd *exec.Cmd, tether pipeline.Tether, limit time.Duration) (status int, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, ErrTimeout)
	defer cancel()
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	// A background job can hold the output open for ever.
	cmd.SysProcAttr, cmd.WaitDelay = proc.Detached(), 250*time.Millisecond
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	group := cmd.Process.Pid
	tether.Report(group, "")
	defer tether.Report(0, "")

	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the state tells how it ended
		close(exited)
	}()
	select {
	case <-exited:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	// A shell shrugs off an interrupt while it waits, and would go on to its next
	// command. The delay lets EndGroup see the family while it is whole.
	insist := time.AfterFunc(100*time.Millisecond, func() { _ = syscall.Kill(-group, syscall.SIGTERM) })
	proc.EndGroup(group)
	insist.Stop()
	<-exited

	status, _ = proc.Status(cmd.ProcessState)
	return status, err
}
