// Package assemble is hmm: it reads the prompt, and builds the pipe that answers it.
package assemble

import (
	"context"
	"fmt"
	"io"

	"hmm/cmd/hmm/internal/compose"
	"hmm/cmd/hmm/internal/inshell"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
)

// call is one run of hmm.
type call struct {
	cli.Streams
	options
	shell inshell.Shell
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	c := &call{Streams: std, shell: inshell.Current()}
	if err := c.parse(args, std.Out); err != nil {
		return err
	}
	builtin, isBuiltin := c.builtin()
	switch {
	case c.integration.Shell != "":
		return c.printIntegration()
	case c.configErr != nil && !builtin.anyConfig:
		return c.configErr
	case c.do || c.fix || c.shellQuestion || c.shellWords:
		return c.suggest(ctx)
	case isBuiltin && c.dryRun:
		return cli.Usagef("--dry-run shows a turn, and %s is none", c.words[0])
	case isBuiltin:
		return builtin.run(c, ctx, c.words[1:])
	case c.chore() != nil:
		return c.chore()(ctx)
	}
	if err := c.userCommand(ctx); err != nil {
		return err
	}
	switch {
	case c.dryRun:
		return c.describe()
	case c.show:
		return c.showThread()
	default:
		return c.converse(ctx)
	}
}

// converse reads the prompt, and asks it.
func (c *call) converse(ctx context.Context) error {
	return c.withPrompt(ctx, func(ctx context.Context, prompt turn.Prompt) error { return c.ask(ctx, prompt, c.Out, nil) })
}

// withPrompt reads the prompt, and calls use within what is left of --timeout.
func (c *call) withPrompt(ctx context.Context, use func(context.Context, turn.Prompt) error) error {
	if len(c.words) == 0 && c.turn.File == "" && !c.turn.NoStdin && !c.fresh && term.IsTerminal(c.In) {
		text, err := compose.Read(ctx, c.view.Color)
		if err != nil {
			return err
		}
		c.words = []string{text}
	}
	ctx, cancel := cli.WithTimeout(ctx, c.turn.Timeout)
	defer cancel()
	// All input comes before the lock, so that `hmm a | hmm b` cannot wait on itself.
	prompt, err := c.turn.ReadPrompt(ctx, c.words, c.In, c.say)
	switch {
	case err != nil:
		return err
	case prompt.Text == "" && c.fresh && len(c.words) == 0:
		return c.forget()
	case prompt.Text == "":
		return turn.ErrNoPrompt
	}
	return use(ctx, prompt)
}

func (c *call) say(message string) { fmt.Fprintln(c.Err, "hmm:", term.Safe(message)) }

func (c *call) print(line string) error {
	_, err := io.WriteString(c.Out, line+"\n")
	return cli.WriteError(err)
}

func (c *call) forget() error {
	session, err := state.Open(c.key)
	if err == nil {
		err = session.Reset()
	}
	if err != nil {
		return fmt.Errorf("cannot forget the thread: %w", err)
	}
	return nil
}

// thread returns the id of this terminal's thread, which is empty if it has none.
func (c *call) thread() (id string, err error) {
	session, err := state.Open(c.key)
	if err == nil {
		id, err = session.Thread()
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the thread: %w", err)
	}
	return id, nil
}

func (c *call) showThread() error {
	if c.fresh {
		if err := c.forget(); err != nil {
			return err
		}
	}
	id, err := c.thread()
	if err != nil {
		return err
	}
	if id == "" {
		id = "(no active thread)"
	}
	return c.print(term.SafeLine(id))
}
