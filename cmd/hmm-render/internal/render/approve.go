package render

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hmm/pipeline/ask"
	"hmm/pipeline/event"
	"hmm/pipeline/term"
)

// approve puts a question to the person, and sends the answer to the source.
func (r *renderer) approve(ctx context.Context, question *event.Approval) {
	err := errors.New("only a pipe that hmm built can carry an answer")
	if r.answers != nil {
		_ = r.screen.flush(false) // the next flush reports it
		var answer ask.Answer
		answer, err = r.question(ctx, question)
		_, _ = fmt.Fprintln(r.answers, answer) // a source that has gone needs none
	}
	if err != nil && ctx.Err() == nil {
		r.screen.note(term.Yellow, "refused", question.Subject+"\nit needs your yes, but "+err.Error())
	}
}

func (r *renderer) question(ctx context.Context, q *event.Approval) (ask.Answer, error) {
	tty, err := term.Open()
	if err != nil {
		return ask.No, err
	}
	defer tty.Close()
	text := stream{palette: r.color.Palette(tty), pending: new([]byte)}
	title := "May it " + q.Action
	if q.Place != "" {
		title += " (" + q.Place + ")"
	}
	text.line(term.Yellow, term.SafeLine(title), "?")
	// The reason is the model's own words, so it comes first and on one line,
	// where it can neither hide the subject nor pass for it.
	if q.Reason != "" {
		text.line(term.Dim, "  # ", term.Truncate(term.SafeLine(q.Reason), 300))
	}
	// Here a CR before a newline is shown too: it changes what a shell runs.
	text.block(term.Bold, "  ", strings.ReplaceAll(q.Subject, "\r", `\x0d`))

	for prompt := string(*text.pending); ; prompt = "" {
		typed, err := term.Question(ctx, tty, prompt+text.palette.Paint(term.Yellow, "[y]es, [N]o or [s]top:")+" ")
		switch strings.ToLower(typed) {
		case "y", "yes":
			return ask.Yes, nil
		case "s", "stop":
			return ask.Stop, nil
		case "", "n", "no":
			return ask.No, err
		}
	}
}
