package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	xterm "golang.org/x/term"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/ops"
	"hmm/pipeline/cli"
	"hmm/pipeline/term"
)

const (
	detachKey = 0x1d // Ctrl-]
	endOfFile = "\x04"
)

var errDetached = errors.New("detached")

// up goes on to follow the output if a person is watching.
func (c *call) up(ctx context.Context, op api.Op) error {
	cli.CatchSignals()
	reply, err := ops.Do(ctx, op, c.Args)
	if err != nil {
		return err
	}
	if err := c.report(op, reply); err != nil || c.detach || c.NoWait || c.json || !term.IsTerminal(c.std.Out) {
		return err
	}
	var from []position
	for _, r := range reply.Results {
		if at := launchOf(r); r.Outcome != api.Completed {
			if r.Outcome == api.AlreadyRunning {
				at.cursor = r.Process.Cursor
			}
			from = append(from, at)
		}
	}
	if from == nil {
		return nil
	}
	c.warn("following the output; Ctrl-C leaves the processes running, and `hmm-proc down` stops them")
	return (&screen{call: c, named: true, errs: c.std.Out}).follow(ctx, from, nil)
}

func launchOf(r api.Result) position { return position{r.Name, r.Process.SessionID, r.Cursor} }

// runCommand stands in for the command until it ends: its output, its status, and Ctrl-C.
func (c *call) runCommand(ctx context.Context, _ api.Op) error {
	cli.CatchSignals() // Ctrl-C must reach the process from its start
	c.NoWait = !c.detach
	reply, err := ops.Do(ctx, api.Start, c.Args)
	if err != nil {
		return err
	}
	if c.detach || reply.Status() != 0 {
		return c.report(api.Start, reply)
	}
	result := reply.Results[0]
	if result.Outcome == api.AlreadyRunning {
		return api.BadRequest.Errorf("%s is already running; see it with `hmm-proc logs --follow %[1]s`", result.Name)
	}
	last, err := c.attach(ctx, result)
	switch {
	case errors.Is(err, errDetached):
		c.warn("%s is still running", result.Name)
		return nil
	case err != nil:
		// The daemon finishes a stop even if this process is gone by then.
		_, _ = ops.Do(context.WithoutCancel(ctx), api.Stop, c.Args)
		return err
	case last.OK():
		return nil
	}
	return cli.Exit(*cmp.Or(last.Code, new(cli.StatusFailed)))
}

func (c *call) attach(ctx context.Context, result api.Result) (last api.Process, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s := &screen{call: c, errs: c.std.Err}
	if result.Process.TTY {
		fd := int(c.std.In.Fd())
		if term.Foreground(c.std.In) && !c.json {
			c.warn("Ctrl-] detaches")
			if modes, err := xterm.MakeRaw(fd); err == nil {
				s.raw = true
				defer func() { _ = xterm.Restore(fd, modes) }()
			}
		}
		if s.raw || !term.IsTerminal(c.std.In) {
			go c.forwardInput(ctx, s.raw, cancel)
		}
	}
	err = s.follow(ctx, []position{launchOf(result)}, func(p api.Process) bool {
		last = p
		return !p.State.Alive() && p.State != api.Pending
	})
	return last, err
}

func (c *call) forwardInput(ctx context.Context, keyboard bool, detach context.CancelCauseFunc) {
	a, buffer := c.Args, make([]byte, 1024)
	a.Manifest = ""
	for ended := false; !ended; {
		n, err := c.std.In.Read(buffer)
		if keyboard && bytes.IndexByte(buffer[:n], detachKey) >= 0 {
			detach(errDetached)
			return
		}
		if a.Text, ended = string(buffer[:n]), err != nil; ended {
			a.Text += endOfFile
		}
		if _, err := ops.Do(ctx, api.Input, a); err != nil && !keyboard {
			return
		}
	}
}
