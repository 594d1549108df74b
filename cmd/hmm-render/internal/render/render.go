// Package render is hmm-render: it reads events from a pipe or from saved logs,
// and prints them for a person or a script.
package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/rollout"
	"hmm/pipeline/term"
	"hmm/pipeline/view"
)

const about = `
Usage: hmm-render [FLAG...] [FILE...]

Print Codex's events for people to read: a live turn on stdin, or saved
"codex exec --json" logs, hmm's transcripts and Codex's rollout files.`

// format is one way to print turns.
type format interface {
	// open announces the next input.
	open(in *input)
	// event gets every event, before the turn that it may close is finished.
	event(e *event.Event)
	// finish gets each turn at its end.
	finish(t *outcome)
}

// input is one file, or stdin.
type input struct {
	name string
	file *os.File
	// saved says that nobody has just typed the prompts, so they should be shown.
	saved bool

	isLog                        bool // an event has been seen
	lines, skipped, firstSkipped int
}

// renderer reads inputs into a format.
type renderer struct {
	screen *screen
	format format
	turns  turns
	color  term.ColorMode
	// raw leaves a rollout's records as they are.
	raw bool
	// answers takes the person's answers to the source. Without it nothing is asked.
	answers *os.File
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	var options view.Options
	var wantStats bool
	app := cli.App{Name: "hmm-render", About: about}
	options.Declare(&app).Bool(&wantStats, "--stats", "Print a table of turns, commands and tokens")
	var answerFD, commandFD int
	app.Group("").Int(&answerFD, "--answer-fd N", "Write the person's answers to this descriptor")
	var wantTable bool
	app.Group("").Bool(&wantTable, "--table", "Align another stage's tab-separated report")
	app.Group("").Int(&commandFD, "--command-fd N", "Write the answer's only piece of code to this descriptor")
	files, err := app.Parse(args, std.Out)
	if err != nil {
		return err
	}
	if wantTable {
		return align(std, options.Color.Palette(std.Out))
	}
	if err := options.Check(); err != nil {
		return err
	}
	if wantStats && (options.JSON || options.Final || options.Code) {
		return cli.Usagef("--stats cannot go with --json, --final or --code")
	}
	if len(files) == 0 && term.IsTerminal(std.In) {
		return cli.Usagef("expected a FILE, or events on stdin; see hmm-render --help")
	}
	if len(files) == 0 {
		files = []string{"-"}
	}

	debug.SetGCPercent(300) // little is kept, so the default would collect every few batches
	r := &renderer{screen: newScreen(std, options), raw: options.JSON, color: options.Color}
	defer r.screen.close()
	if answerFD != 0 {
		r.answers = pipeline.Inherited(answerFD)
	}
	totals := &stats{}
	switch {
	case wantStats:
		r.format = totals
	case options.JSON:
		r.format = &passthrough{notes: newNotes(r.screen, options.Detail)}
	case options.Final || options.Code:
		r.format = &final{notes: newNotes(r.screen, options.Detail), onlyCode: options.Code}
	default:
		r.format = newPrinter(newNotes(r.screen, options.Detail))
	}
	if commandFD != 0 {
		r.format = &commandTap{format: r.format, to: pipeline.Inherited(commandFD)}
	}
	r.turns = turns{format: r.format, totals: map[string]event.Tokens{}}

	ctx, cancel := cli.WhileRead(ctx, std.Out)
	defer cancel()
	for _, name := range files {
		if err := r.render(ctx, name, std.In); err != nil {
			return err
		}
	}
	if wantStats {
		if err := totals.print(std.Out, r.screen.out.palette); err != nil {
			return err
		}
	}
	if r.screen.failed {
		return cli.Exit(cli.StatusFailed)
	}
	return nil
}

// render prints one input. A bad one is reported, and only trouble with the
// output or the end of ctx keeps the next from being read.
func (r *renderer) render(ctx context.Context, name string, stdin *os.File) error {
	in := &input{name: "stdin", file: stdin}
	var err error
	if name != "-" {
		in.name, in.saved = name, true
		if in.file, err = os.Open(name); err == nil {
			defer in.file.Close()
		}
	}
	if err == nil {
		err = r.read(ctx, in)
	}
	switch {
	case ctx.Err() != nil:
		r.screen.keepPreview()
		_ = r.screen.flush(false)
		return context.Cause(ctx)
	case r.screen.err != nil:
	case err != nil:
		r.screen.fail(fmt.Sprintf("%s: %v", in.name, cli.Reason(err)))
	case in.skipped > 0:
		r.screen.note(term.Yellow, "warning", skippedLines(in))
	}
	// A pipe built by hand fails with its turn. A file that could be read is a success.
	r.screen.failed = r.screen.failed || name == "-" && r.turns.lastFailed
	return r.screen.flush(false)
}

func skippedLines(in *input) string {
	what := fmt.Sprintf("%d lines that are not events, the first at line %d", in.skipped, in.firstSkipped)
	if in.skipped == 1 {
		what = fmt.Sprintf("1 line that is not an event, at line %d", in.firstSkipped)
	}
	return fmt.Sprintf("%s: skipped %s (not JSON, torn, over 64 MiB, or nested over 10,000 deep)", in.name, what)
}

func (r *renderer) read(ctx context.Context, in *input) error {
	info, err := in.file.Stat()
	if err != nil {
		return err
	}
	live := !info.Mode().IsRegular()
	in.saved = in.saved || !live
	r.format.open(in)
	r.turns.open()

	translator := rollout.Translator{Emit: r.turns.feed}
	for batch := range event.Read(ctx, in.file) {
		if batch.Err != nil {
			return batch.Err
		}
		for i := range batch.Events {
			e := &batch.Events[i]
			if in.count(e); rollout.IsRecord(e.Type) && !r.raw {
				in.saved = true
				translator.Feed(e)
			} else {
				r.turns.feed(e)
			}
			if e.Approval != nil && !in.saved {
				r.approve(ctx, e.Approval)
			}
		}
		if err := r.screen.flush(live && r.turns.running()); err != nil {
			return err
		}
	}
	translator.End()
	r.turns.end()
	switch {
	case in.isLog:
		return nil
	case in.lines+in.skipped == 0:
		return errors.New("no events: it is empty")
	default:
		return errors.New("not an event log; expected the JSON Lines of `codex exec --json`, a transcript or a rollout")
	}
}

func (in *input) count(e *event.Event) {
	switch e.Type {
	case event.Invalid:
		if in.skipped++; in.skipped == 1 {
			in.firstSkipped = in.lines + 1
		}
	case event.HmmTranscript:
		in.saved = true
	}
	in.isLog = in.isLog || e.Type.Known() || rollout.IsRecord(e.Type)
	// The pieces of an overlong line count once, at its end.
	if n := len(e.Raw); n > 0 && e.Raw[n-1] == '\n' {
		in.lines++
	}
}
