// Package assemble is hmm: it reads the prompt, and builds the pipe that answers it.
package assemble

import (
	"context"
	"fmt"
	"io"
	"os"

	"hmm/cmd/hmm/internal/compose"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
	"hmm/pipeline/view"
)

const about = `
Usage: hmm [FLAG...] [--] [WORD...]

Ask Codex from the shell. The conversation goes on in this terminal.

  hmm "make this directory a tarball"    a turn is read-only
  hmm --write "now do it"                unless you say otherwise
  git diff | hmm explain                 stdin goes with the words
  hmm                                    compose a longer prompt`

// call is one run of hmm.
type call struct {
	cli.Streams
	turn  turn.Options
	view  view.Options
	key   state.Key
	words []string

	fresh, show, dryRun, noStream bool

	// The flags, by the stage that they are handed to.
	inputFlags, sessionFlags, renderFlags *cli.Group
	agentFlags, codexFlags                *cli.Group
	sourceFlags                           []*cli.Group
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	c := &call{Streams: std}
	if err := c.parse(args); err != nil {
		return err
	}
	switch {
	case c.dryRun:
		return c.describe()
	case c.show:
		return c.showThread()
	}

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
	if _, err := c.turn.Compose(prompt); err != nil {
		return err
	}
	return c.ask(ctx, prompt)
}

func (c *call) parse(args []string) (err error) {
	app := cli.App{Name: "hmm", About: about, Prompt: true}
	thread := app.Group("Thread")
	thread.Bool(&c.fresh, "--new --reset", "Forget this terminal's thread first")
	thread.Bool(&c.show, "--show", "Print the id of this terminal's thread")
	c.sessionFlags = &cli.Group{}
	c.key.DeclareSession(c.sessionFlags)
	thread.Flags = append(thread.Flags, c.sessionFlags.Flags...)
	turnFlags := c.turn.DeclareTurn(&app)
	c.inputFlags = c.turn.DeclareInput(&app)
	c.renderFlags = c.view.Declare(&app)
	c.renderFlags = new(*c.renderFlags)
	app.Group("Output").Bool(&c.noStream, "--no-stream", "Show an answer only when it is whole")
	c.sourceFlags = []*cli.Group{turnFlags, {}, c.turn.DeclareRemote(&app)}
	c.turn.DeclareWanted(c.sourceFlags[1])
	c.agentFlags, c.codexFlags = c.turn.Agent.Declare(&app), c.turn.Codex.Declare(&app)
	app.Group("Help").Bool(&c.dryRun, "--dry-run", "Print the pipeline, and run nothing")

	if c.words, err = app.Parse(args, c.Out); err != nil {
		return err
	}
	if c.show && (len(c.words) > 0 || c.turn.File != "") {
		return cli.Usagef("--show takes no prompt")
	}
	c.turn.WantCode, c.key.Host, c.key.Provider = c.view.Code, c.turn.Host, c.turn.Agent.Owner()
	if given := cli.Forward(c.codexFlags).Args; c.turn.Agent.Direct() && len(given) > 0 {
		return cli.Usagef("%s is an option of Codex, and the provider is %s", given[0], c.turn.Agent.Provider)
	}
	c.turn.Once = c.turn.Once || os.Getenv(turn.NestedVariable) != ""
	if err := c.view.Check(); err != nil {
		return err
	}
	return c.turn.Check()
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

func (c *call) showThread() error {
	if c.fresh {
		if err := c.forget(); err != nil {
			return err
		}
	}
	session, err := state.Open(c.key)
	if err != nil {
		return err
	}
	id, err := session.Thread()
	if err != nil {
		return fmt.Errorf("cannot read the thread: %w", err)
	}
	if id == "" {
		id = "(no active thread)"
	}
	return c.print(term.SafeLine(id))
}
