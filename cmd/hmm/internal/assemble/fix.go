package assemble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"hmm/cmd/hmm/internal/failure"
	"hmm/cmd/hmm/internal/inshell"
	"hmm/cmd/hmm/internal/offer"
	"hmm/pipeline/cli"
	"hmm/pipeline/term"
)

// fixLast is --fix.
func (c *call) fixLast(ctx context.Context) error {
	question := cmp.Or(strings.Join(c.words, " "), "Why did my last command fail?")
	prompt, err := c.turn.ReadPrompt(ctx, []string{question}, c.In, c.say)
	if err != nil {
		return err
	}
	here, _ := os.Getwd()
	last, recorded := c.shell.Last, true
	if command, ok := failure.Before(c.shell.Line); ok {
		last, recorded = inshell.Command{Line: command, Dir: here}, false
	}
	output, from := prompt.Attachment, "the input"
	switch {
	case last.Line == "" && output == "":
		return errors.New("no command is on record; --fix needs the shell integration (see `hmm --setup`), or pipe the output in")
	case output != "":
		output = failure.Tail(output)
		if recorded { // the input need not be that command's
			last = inshell.Command{}
		}
	case recorded && last.Status == 0 && len(c.words) == 0:
		return fmt.Errorf("`%s` succeeded; to ask anyway, say what is wrong after --fix", last.Line)
	default:
		if output, from, err = c.outputOf(ctx, last, recorded); err != nil {
			return err
		}
	}

	var sent, facts []string
	add := func(said, fact string) { sent, facts = append(sent, said), append(facts, fact) }
	if last.Line != "" {
		add("`"+last.Line+"`", "Command: "+last.Line)
		if recorded {
			add(fmt.Sprint("its status ", last.Status), fmt.Sprint("Status: ", last.Status))
		}
		add("its directory", "Directory: "+last.Dir)
	}
	if output != "" {
		add(fmt.Sprintf("%s of output from %s", lineCount(output), from), "Output:\n"+output)
	} else {
		add("no output", "Output: none, or not known")
	}
	c.say("sending " + strings.Join(sent, ", "))
	prompt.Attachment = strings.Join(facts, "\n")

	out := c.Out
	if !term.IsTerminal(out) || c.view.Code { // stdout is for the command
		out = c.Err
	}
	limited, cancel := cli.WithTimeout(ctx, c.turn.Timeout)
	defer cancel()
	s, err := c.consult(limited, fixContext, prompt, out)
	if err != nil || s.command == "" {
		return err
	}
	if last.Dir != "" && !sameDir(last.Dir, here) {
		c.say("that command started in " + last.Dir + ", and this one would run in " + here)
	}
	return c.offer(ctx, s.command)
}

func sameDir(a, b string) bool {
	one, _ := os.Stat(a)
	other, _ := os.Stat(b)
	return os.SameFile(one, other)
}

func lineCount(text string) string {
	if n := strings.Count(text, "\n") + 1; n > 1 {
		return fmt.Sprint(n, " lines")
	}
	return "1 line"
}

// outputOf returns what a command printed, if the pane has it or the person allows a second run.
func (c *call) outputOf(ctx context.Context, last inshell.Command, recorded bool) (output, from string, err error) {
	ran := last.Line
	if !recorded {
		ran = c.shell.Line
	}
	if output, ok := failure.FromPane(ctx, ran, c.shell.Line); ok {
		return output, "the tmux pane", nil
	}
	tty := c.person()
	if tty == nil {
		return "", "", nil
	}
	defer tty.Close()
	// A new shell has neither the aliases nor the functions of this one.
	r := c.checker().Check(ctx, c.checker().Expand(last.Line))
	if r.Refusal != nil || slices.ContainsFunc(r.Programs, func(program string) bool {
		return c.shell.Name != "fish" && slices.Contains(c.shell.Names, program) && !offer.Installed(program)
	}) {
		return "", "", nil
	}
	r.Show(tty, c.view.Color.Palette(tty))
	if yes, err := r.Confirm(ctx, tty, "Run it again in "+term.SafeLine(last.Dir)+", and send its output?"); !yes {
		return "", "", err
	}
	if output, err = failure.Rerun(ctx, c.shell.Path, " "+r.Line, last.Dir, tty); err != nil {
		return "", "", fmt.Errorf("cannot run it again: %w", err)
	}
	return output, "the second run", nil
}
