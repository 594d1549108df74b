package codex

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/proc"
	"hmm/pipeline/turn"
)

// Process is a running Codex.
type Process struct {
	Stdin io.WriteCloser
	// Lines is its stdout. The channel is closed once Codex has ended.
	Lines  <-chan event.Batch
	Stderr *Stderr
	// Stop ends Codex and all that it started, and returns when they are gone.
	Stop func()

	cmd    *exec.Cmd
	exited chan struct{}
	tether pipeline.Tether
	detach func() bool
}

// Start runs Codex in a process group of its own, until it exits or ctx ends.
func (b Binary) Start(ctx context.Context, tether pipeline.Tether, args []string) (*Process, error) {
	p := &Process{cmd: exec.Command(b.native(), args...), exited: make(chan struct{}), tether: tether}
	stdin, inErr := p.cmd.StdinPipe()
	stdout, theirStdout, outErr := os.Pipe()
	stderr, err := newStderr()
	if err := errors.Join(inErr, outErr, err); err != nil {
		return nil, fmt.Errorf("cannot start Codex: %w", err)
	}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = theirStdout, stderr.pipe, proc.Detached()
	mark := proc.Mark(turn.NestedVariable + "=" + Unique())
	p.cmd.Env = append(os.Environ(), string(mark))
	err = p.cmd.Start()
	_ = theirStdout.Close()
	if err != nil {
		return nil, cli.Errorf(cli.StatusMissing, "cannot start %s: %w; install it again with `%s`", b, cli.Reason(err), Install)
	}

	group := p.cmd.Process.Pid
	tether.Report(group, mark)
	output := &remains{File: stdout}
	p.Stdin, p.Stderr, p.Lines = stdin, stderr, event.Stream(context.Background(), output)
	stop := sync.OnceValues(func() ([]proc.Process, bool) { return mark.Daemons(group), proc.EndGroup(group) })
	p.Stop = func() { stop() }
	p.detach = context.AfterFunc(ctx, p.Stop)
	go func() {
		_ = p.cmd.Wait() // Wait reads ProcessState
		// npm's launcher can die and leave the real Codex running.
		daemons, interrupted := stop()
		// A Codex that exits by itself, even after a failure, has stopped its commands.
		switch status, sig := proc.Status(p.cmd.ProcessState); {
		case interrupted && (status <= 1 || sig == syscall.SIGINT):
			mark.End(daemons...) // it may have started one at the last moment
		case status > 1:
			mark.End()
		}
		output.writerGone()
		close(p.exited)
	}()
	return p, nil
}

// Wait returns Codex's status, in a shell's terms. Read Lines to its end first.
func (p *Process) Wait() int {
	// A Codex that has closed its stdout has nothing left to give.
	defer time.AfterFunc(time.Second, p.Stop).Stop()
	<-p.exited
	p.detach()
	p.tether.Report(0, "")
	status, _ := proc.Status(p.cmd.ProcessState)
	return status
}

// remains reads a pipe to the end of what Codex wrote, without waiting for a
// daemon that has inherited the other end.
type remains struct {
	*os.File
	gone atomic.Bool
}

func (r *remains) writerGone() {
	r.gone.Store(true)
	_ = r.SetReadDeadline(time.Now().Add(200 * time.Millisecond))
}

func (r *remains) Read(p []byte) (int, error) {
	if r.gone.Load() {
		r.writerGone() // a slow consumer must not use up the time
	}
	return r.File.Read(p)
}
