package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"hmm/pipeline/cli"
	"hmm/pipeline/proc"
)

// stopLimit is how long stages get to clean up before they are killed.
const stopLimit = 3 * time.Second

// Run connects the stages with pipes and waits for all of them. It copies no
// bytes itself. When ctx ends, or a stage ends while the one before it still
// has things to say, the others are stopped.
func Run(ctx context.Context, std cli.Streams, stages ...Stage) error {
	r := run{exits: make(chan *process, len(stages))}
	err := r.start(std, stages)
	if err != nil {
		r.stop(r.processes, syscall.SIGTERM)
	}
	r.wait(ctx)
	if err != nil {
		return err
	}
	return r.verdict()
}

type process struct {
	Stage
	cmd   *exec.Cmd
	ended bool
	sent  syscall.Signal // dying of this one tells nothing
}

type run struct {
	processes []*process
	exits     chan *process
	deadline  <-chan time.Time
	cause     error // why the context ended, if it did in time to matter
}

func (r *run) start(std cli.Streams, stages []Stage) error {
	in := std.In
	for i, stage := range stages {
		ours, out, next := stage.Files, std.Out, (*os.File)(nil)
		if i > 0 {
			ours = append(ours, in)
		}
		if i < len(stages)-1 {
			var err error
			if next, out, err = os.Pipe(); err != nil {
				return err
			}
			ours = append(ours, out)
		}
		cmd := exec.Command(stage.Path, stage.Args...)
		cmd.Env, cmd.ExtraFiles = slices.Concat([]string{cli.OneThread}, os.Environ(), stage.Env), stage.Files
		cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, std.Err
		err := cmd.Start()
		for _, f := range ours {
			_ = f.Close()
		}
		if err != nil {
			return cli.Errorf(cli.StatusMissing, "cannot start %s: %w", stage.Path, cli.Reason(err))
		}
		p := &process{Stage: stage, cmd: cmd}
		r.processes, in = append(r.processes, p), next
		go func() {
			_ = cmd.Wait() // the verdict reads cmd.ProcessState
			r.exits <- p
		}()
	}
	return nil
}

func (r *run) wait(ctx context.Context) {
	done := ctx.Done()
	for running := len(r.processes); running > 0; {
		select {
		case p := <-r.exits:
			p.ended = true
			running--
			if _, sig := proc.Status(p.cmd.ProcessState); sig != 0 && !asksToEnd(sig) && p.Killed != nil {
				p.Killed()
			}
			if p.Exited != nil {
				p.Exited()
			}
			if !p.cmd.ProcessState.Success() {
				r.stop(r.processes[:slices.Index(r.processes, p)], syscall.SIGTERM)
			}
		case <-done:
			done = nil
			sig, ok := errors.AsType[cli.Signal](context.Cause(ctx))
			if !ok {
				sig = cli.Signal(syscall.SIGTERM)
			}
			r.stop(r.processes, syscall.Signal(sig))
			r.cause = context.Cause(ctx)
		case <-r.deadline:
			for _, p := range r.processes {
				if p.sent != 0 {
					p.sent = syscall.SIGKILL
					_ = p.cmd.Process.Kill()
				}
			}
		}
	}
}

// stop signals from the sink backwards, so that the renderer does not report
// as a failure what the source says about being stopped.
func (r *run) stop(processes []*process, sig syscall.Signal) {
	for _, p := range slices.Backward(processes) {
		if !p.ended && p.sent == 0 {
			p.sent = sig
			_ = p.cmd.Process.Signal(sig)
			r.deadline = time.After(stopLimit)
		}
	}
}

// verdict ranks the causes: a signal, the timeout, a failed write, the source,
// the rest. A stage that exits with a status has already said why.
func (r *run) verdict() error {
	var first, killed error
	for _, p := range r.processes {
		switch code, sig := proc.Status(p.cmd.ProcessState); {
		case sig != 0 && sig == p.sent:
		case asksToEnd(sig):
			return cli.Signal(sig)
		case sig != 0 && sig != syscall.SIGPIPE:
			killed = fmt.Errorf("%s died of a signal: %s", p.Name, sig)
		case code == cli.StatusBrokenPipe && p != r.processes[len(r.processes)-1]:
			// It only noticed that a later stage had failed.
		case code != 0 && first == nil:
			first = cli.Exit(code)
		}
	}
	return cmp.Or(r.cause, killed, first)
}

// asksToEnd reports whether a stage cleans up before it dies of sig.
func asksToEnd(sig syscall.Signal) bool {
	return sig == syscall.SIGINT || sig == syscall.SIGTERM || sig == syscall.SIGHUP
}
