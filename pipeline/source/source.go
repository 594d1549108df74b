// Package source is what every source of answers has in common: the flags, the
// prompt, the events that open and close a turn, the tools that hmm adds, and
// the exit status. Once hmm.turn is out, all that a source has to say is an
// event too, since stderr would cross the renderer's spinner.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"hmm/pipeline"
	"hmm/pipeline/ask"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/turn"
)

// Turn is one run of a source.
type Turn struct {
	turn.Options
	Resume string
	Stream bool

	// Run sets these before it calls for the answer.
	Workspace string
	Message   string // what the model receives
	Out       *event.Writer
	Tether    pipeline.Tether
	Servers   []Server
	// Person says no without --ask. An answer of stop also ends the turn's context.
	Person ask.Func

	name                         string
	promptFD, tetherFD, answerFD int
	begun                        time.Time
	closed                       event.Type
}

// Declare adds the flags of every source to app.
func (t *Turn) Declare(app *cli.App) {
	t.name, app.Prompt = app.Name, true
	g := t.DeclareTurn(app)
	g.String(&t.Resume, "--resume ID", "Continue this thread; an empty ID starts one")
	g.Bool(&t.Stream, "--stream", "Add hmm.delta events as the answer is written")
	t.DeclareWanted(g)
	t.DeclareRemote(app)
	t.DeclareInput(app)
	g = app.Group("")
	g.Int(&t.promptFD, "--prompt-fd N", "Read the prompt from this descriptor")
	g.Int(&t.tetherFD, "--tether-fd N", "Report to hmm on this socket")
	g.Int(&t.answerFD, "--answer-fd N", "Read the person's answers from this descriptor")
}

// Run reads the prompt, opens the turn and calls answer, which writes the
// events from thread.started on and ends them with Close. If it returns
// without, its error closes the turn as failed.
func (t *Turn) Run(ctx context.Context, provider string, words []string, std cli.Streams, answer func(context.Context) error) error {
	if err := t.check(); err != nil {
		return err
	}
	t.Tether, ctx = pipeline.HoldTether(ctx, t.tetherFD)
	ctx, cancel := cli.WithTimeout(ctx, t.Timeout)
	defer cancel()

	prompt, err := t.readPrompt(ctx, words, std)
	if err != nil {
		return err
	}
	if t.Message, err = t.Compose(prompt); err != nil {
		return err
	}
	if t.Workspace, err = t.AbsDir(); err != nil {
		return err
	}

	ctx, cancel = cli.WhileRead(ctx, std.Out)
	defer cancel()
	t.Out, t.begun = event.NewWriter(std.Out), time.Now()
	t.Out.Line(event.Encode(event.HmmTurn, event.Turn{
		Prompt: prompt.Text, AttachmentBytes: len(prompt.Attachment), Time: t.begun.UTC().Truncate(time.Millisecond),
		Dir: t.Workspace, Host: t.Host, Provider: provider, Mode: string(t.Mode),
	}))
	if t.Mode == turn.Danger {
		t.Out.Notice(event.Warning, "--danger: commands run with no sandbox and no approval")
	} else if t.LocalMode() == turn.ReadOnly && len(t.AddDirs) > 0 {
		t.Out.Notice(event.Warning, "--add-dir has no effect, since this machine is read-only for the turn")
	}
	return t.finish(t.withServers(t.withPerson(ctx), answer))
}

func (t *Turn) check() error {
	switch {
	case strings.HasPrefix(t.Resume, "-"):
		return cli.Usagef("--resume %s: not a thread id", t.Resume)
	case t.Once && t.Resume != "":
		return cli.Usagef("--once uses no saved thread, so it cannot go with --resume")
	default:
		return t.Check()
	}
}

func (t *Turn) readPrompt(ctx context.Context, words []string, std cli.Streams) (turn.Prompt, error) {
	if t.promptFD != 0 {
		text, err := io.ReadAll(pipeline.Inherited(t.promptFD))
		if err != nil {
			return turn.Prompt{}, fmt.Errorf("cannot read --prompt-fd %d: %w", t.promptFD, cli.Reason(err))
		}
		words = append([]string{string(text)}, words...)
	}
	prompt, err := t.ReadPrompt(ctx, words, std.In, func(message string) { fmt.Fprintf(std.Err, "%s: %s\n", t.name, message) })
	if err == nil && prompt.Text == "" {
		err = turn.ErrNoPrompt
	}
	return prompt, err
}

func (t *Turn) withPerson(ctx context.Context) context.Context {
	if t.Person = ask.Nobody; !t.Ask {
		return ctx
	}
	answers := io.Reader(strings.NewReader(""))
	if t.answerFD != 0 {
		answers = pipeline.Inherited(t.answerFD)
	}
	person := ask.Renderer(t.Out, answers)
	ctx, stop := context.WithCancelCause(ctx)
	t.Person = func(ctx context.Context, question event.Approval) ask.Answer {
		answer := person(ctx, question)
		if answer == ask.Stop {
			stop(errors.New("stopped at your request"))
		}
		return answer
	}
	return ctx
}

// Close writes the line that ends the turn, after its usage if that is known.
func (t *Turn) Close(kind event.Type, line string, usage *event.Usage) {
	if usage != nil {
		usage.ElapsedMS = max(time.Since(t.begun).Milliseconds(), 1)
		t.Out.Line(event.Encode(event.HmmUsage, usage))
	}
	t.closed = kind
	t.Out.Line(line)
}

// Closed reports whether the turn has ended.
func (t *Turn) Closed() bool { return t.closed != "" }

func (t *Turn) finish(err error) error {
	if err == nil && t.closed != event.TurnCompleted {
		err = errors.New("the turn never finished")
	}
	switch _, signalled := errors.AsType[cli.Signal](err); {
	case t.closed == "" && (signalled || !cli.Reportable(err)):
		t.Out.Line(event.FailedTurn("interrupted"))
	case t.closed == "":
		t.Out.Line(event.FailedTurn(err.Error()))
	case t.closed == event.TurnCompleted && err != nil:
		t.Out.Notice(event.Warning, err.Error())
	}
	if t.Out.Err() != nil || err == nil {
		return cli.WriteError(t.Out.Err())
	}
	return cli.Exit(cli.Status(err))
}
