package assemble

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"hmm/cmd/hmm/internal/compose"
	"hmm/cmd/hmm/internal/offer"
	"hmm/pipeline/cli"
	"hmm/pipeline/proc"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
)

// errNotRun keeps `hmm --do … && next` from going on.
const errNotRun = cli.Exit(cli.StatusFailed)

// person returns the terminal on which to ask, or nil if only printing is right.
func (c *call) person() *os.File {
	if c.view.Code || os.Getenv(turn.NestedVariable) != "" {
		return nil
	}
	tty, err := term.Open()
	if err == nil && !term.Foreground(tty) {
		_ = tty.Close()
		return nil
	}
	return tty
}

// offer checks a command, and does with it what the person chooses.
func (c *call) offer(ctx context.Context, command string) error {
	tty := c.person()
	if tty != nil {
		defer tty.Close()
	}
	for strings.TrimSpace(command) != "" {
		r := c.checker().Check(ctx, command)
		switch {
		case r.Refusal != nil:
			return c.refuse(r)
		case tty == nil:
			return c.printCommand(r)
		}
		c.noteOutcome(r, state.NotRun, nil)
		r.Show(tty, c.view.Color.Palette(tty))
		choice, err := r.Ask(ctx, tty)
		switch {
		case err != nil:
		case choice == offer.Cancel:
			err = errNotRun
		case choice == offer.Explain:
			if err = c.explain(ctx, command, tty); ctx.Err() == nil { // a failure need not cost the command
				if cli.Reportable(err) {
					c.say(err.Error())
				}
				continue
			}
		case choice == offer.Run && c.shell.Listening():
			return c.shell.Run(r.Line, c.noteOutcome(r, state.Started, nil))
		case choice == offer.Run:
			return c.runHere(r, tty)
		case c.shell.Listening():
			term.Discard(tty)
			if err = c.shell.Edit(r.Line, c.noteOutcome(r, state.Edited, nil)); err == nil && !c.shell.Alone() {
				err = errNotRun
			}
			return err
		default:
			command, err = compose.Edit(ctx, c.view.Color, command)
		}
		if err != nil {
			return err
		}
	}
	return errNotRun
}

func (c *call) refuse(r offer.Report) error {
	c.noteOutcome(r, state.NotRun, nil)
	return fmt.Errorf("not offered, since %w:\n  %s", r.Refusal, r.Line)
}

// printCommand keeps from stdout what must not be piped into a shell.
func (c *call) printCommand(r offer.Report) error {
	if r.Syntax != nil {
		r.Refusal = fmt.Errorf("it does not parse (%w)", r.Syntax)
		return c.refuse(r)
	}
	c.noteOutcome(r, state.Printed, nil)
	r.Warn(c.Err, c.view.Color.Palette(c.Err))
	return c.print(r.Line)
}

// runHere runs a command in a shell of its own, whose status becomes hmm's.
func (c *call) runHere(r offer.Report, tty *os.File) error {
	// What Ctrl-C means is now up to the command. Ignoring it would be inherited.
	cli.CatchSignals() // so that it does not start later
	signal.Reset(syscall.SIGINT, syscall.SIGQUIT)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT)
	cmd := exec.Command(c.shell.Path, "-c", " "+r.Line) // with the space it is never an option
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, c.Out, c.Err
	if term.IsTerminal(c.In) {
		cmd.Stdin = c.In
	}
	c.noteOutcome(r, state.Started, nil)
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, sig := proc.Status(exit.ProcessState)
		if err = cli.Exit(status); sig == syscall.SIGINT {
			err = cli.Signal(sig)
		}
	} else if err != nil {
		err = cli.Errorf(cli.StatusMissing, "cannot start %s: %w", c.shell.Path, cli.Reason(err))
	}
	c.noteOutcome(r, state.Started, new(cli.Status(err)))
	return err
}
