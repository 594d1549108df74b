// Package source is hmm-codex: it reads a prompt, has Codex answer it, and
// writes the turn as events. Once hmm.turn is out, all that it has to say is an
// event too, since stderr would cross the renderer's spinner.
package source

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/cmd/hmm-codex/internal/sandbox"
	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/state"
	"hmm/pipeline/turn"
)

const about = `
Usage: hmm-codex [--resume ID] [FLAG...] [--] [WORD...]

Run one turn of Codex, and write it to stdout as JSON Lines. Stdin is the
prompt if there are no words, and attached to it otherwise.`

// job is one turn, from its options to its events.
type job struct {
	turn.Options
	resume             string
	promptFD, tetherFD int

	dir, message string
	binary       codex.Binary
	plan         *sandbox.Plan
	tether       pipeline.Tether
	relay        *relay
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	j := &job{}
	words, err := j.parse(args, std.Out)
	if err != nil {
		return err
	}
	j.tether, ctx = pipeline.HoldTether(ctx, j.tetherFD)
	ctx, cancel := cli.WithTimeout(ctx, j.Timeout)
	defer cancel()

	prompt, err := j.readPrompt(ctx, words, std)
	if err != nil {
		return err
	}
	if j.message, err = j.Message(prompt); err != nil {
		return err
	}
	if j.dir, err = j.Workspace(); err != nil {
		return err
	}

	ctx, cancel = cli.WhileRead(ctx, std.Out)
	defer cancel()
	out := event.NewWriter(std.Out)
	out.Line(event.Encode(event.HmmTurn, event.Turn{
		Prompt: prompt.Text, AttachmentBytes: len(prompt.Attachment), Time: time.Now().UTC().Truncate(time.Millisecond),
		Dir: j.dir, Provider: state.DefaultProvider, Mode: string(j.Mode),
	}))
	j.relay = newRelay(out, j.Mode)
	return j.relay.finish(j.run(ctx))
}

func (j *job) parse(args []string, out io.Writer) ([]string, error) {
	app := cli.App{Name: "hmm-codex", About: about, Prompt: true}
	g := j.DeclareTurn(&app)
	g.String(&j.resume, "--resume ID", "Continue this thread; an empty ID starts one")
	g.Bool(&j.WantCode, "--code", "Ask for the answer in a code block")
	j.DeclareInput(&app)
	j.Codex.Declare(&app)
	g = app.Group("")
	g.Int(&j.promptFD, "--prompt-fd N", "Read the prompt from this descriptor")
	g.Int(&j.tetherFD, "--tether-fd N", "Report to hmm on this socket")

	words, err := app.Parse(args, out)
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(j.resume, "-"):
		return nil, cli.Usagef("--resume %s: not a thread id", j.resume)
	case j.Once && j.resume != "":
		return nil, cli.Usagef("--once uses no saved thread, so it cannot go with --resume")
	}
	return words, j.Check()
}

func (j *job) readPrompt(ctx context.Context, words []string, std cli.Streams) (turn.Prompt, error) {
	if j.promptFD != 0 {
		text, err := io.ReadAll(pipeline.Inherited(j.promptFD))
		if err != nil {
			return turn.Prompt{}, fmt.Errorf("cannot read --prompt-fd %d: %w", j.promptFD, cli.Reason(err))
		}
		words = append([]string{string(text)}, words...)
	}
	prompt, err := j.ReadPrompt(ctx, words, std.In, func(message string) { fmt.Fprintln(std.Err, "hmm-codex:", message) })
	if err == nil && prompt.Text == "" {
		err = turn.ErrNoPrompt
	}
	return prompt, err
}

func (j *job) run(ctx context.Context) (err error) {
	if j.binary, err = codex.Find(); err != nil {
		return err
	}
	j.plan, err = sandbox.New(&j.Options, j.dir, func() codex.Version { return j.binary.Version(ctx, !j.Once) })
	if err != nil {
		return err
	}
	for _, warning := range j.plan.Warnings {
		j.relay.out.Notice(event.Warning, warning)
	}
	j.relay.loggedOut = func() bool { return j.binary.LoggedOut(ctx) }
	return j.withThread(ctx, j.exec)
}

// withThread tries a turn until it gets a thread. The model has not seen the
// prompt of an attempt that got none, so no prompt is sent twice.
func (j *job) withThread(ctx context.Context, attempt func(context.Context) error) error {
	// The Codex of the last turn can hold the thread for a moment longer.
	patience := time.Now().Add(3 * time.Second)
	for {
		j.relay.expect(j.resume)
		err := attempt(ctx)
		if err == nil || j.resume == "" || j.relay.started || ctx.Err() != nil {
			return err
		}
		switch reason := err.Error(); {
		case strings.Contains(reason, "no rollout found"), strings.Contains(reason, "is archived"):
			j.relay.lost(j.resume)
			j.resume = ""
		case !strings.Contains(reason, "already has an active writer"):
			return err
		case time.Now().After(patience):
			return fmt.Errorf("thread %s is in use by another Codex; let that finish, or start another with --new", j.resume)
		}
	}
}
