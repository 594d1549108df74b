package offer

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"hmm/pipeline/shell"
	"hmm/pipeline/term"
)

// Choice is the person's answer to an offer.
type Choice int

// The choices.
const (
	Cancel Choice = iota
	Run
	Edit
	Explain
)

// Show prints the line that would run, and what the check found.
func (r Report) Show(w io.Writer, p term.Palette) {
	fmt.Fprintln(w)
	for line := range strings.SplitSeq(term.Safe(r.Line), "\n") {
		fmt.Fprintln(w, "  "+p.Paint(term.Bold, line))
	}
	fmt.Fprintln(w)
	switch {
	case r.Syntax != nil || r.Dangerous():
	case r.Class == shell.Reads:
		fmt.Fprintln(w, p.Paint(term.Green, "It only reads."))
	default:
		fmt.Fprintln(w, p.Paint(term.Yellow, "It may change things."))
	}
	r.Warn(w, p)
}

// Warn prints what is wrong or dangerous about the command, if anything.
func (r Report) Warn(w io.Writer, p term.Palette) {
	say := func(style term.Style, label, text string) {
		fmt.Fprintln(w, p.Paint(style, label+":"), term.SafeLine(text))
	}
	switch {
	case r.Syntax != nil:
		say(term.Red, "It does not parse", r.Syntax.Error())
	case r.Class >= shell.Destructive:
		say(term.Red, "It is "+r.Class.String(), "`"+r.Part+"`. "+r.Reason)
	case r.Dangerous():
		say(term.Red, "It may be destructive", r.Reason)
	}
	if len(r.Missing) > 0 && r.Syntax == nil {
		say(term.Yellow, "Not installed here", strings.Join(r.Missing, ", "))
	}
}

// Ask offers the command on tty, until the answer is one of the choices.
func (r Report) Ask(ctx context.Context, tty *os.File) (Choice, error) {
	run := "[r]un, "
	switch {
	case r.Syntax != nil:
		run = ""
	case r.Dangerous():
		run = "Type yes to run it, or "
	}
	for {
		typed, err := term.Question(ctx, tty, run+"[e]dit, e[x]plain or [C]ancel: ")
		switch typed = strings.ToLower(typed); typed {
		case "", "c", "cancel", "n", "no", "q":
			return Cancel, err
		case "e", "edit":
			return Edit, nil
		case "x", "explain", "?":
			return Explain, nil
		case "r", "run", "y", "yes":
			if r.Syntax == nil && (typed == "yes" || !r.Dangerous()) {
				return Run, nil
			}
		}
	}
}

// Confirm asks only whether to run the command.
func (r Report) Confirm(ctx context.Context, tty *os.File, question string) (bool, error) {
	if !r.Dangerous() {
		return term.Confirm(ctx, tty, question)
	}
	typed, err := term.Question(ctx, tty, question+" Type yes to do so: ")
	return strings.EqualFold(typed, "yes"), err
}
