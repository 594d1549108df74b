package assemble

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"hmm/cmd/hmm/internal/offer"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
)

// What the model is told, with the shell and the system filled in.
const (
	blockRules = " Write it for %s, in one fenced code block with the shell's name as its language, ready to run: " +
		"no prompt sign, no placeholder, no alternative. The user decides whether it runs, so do not run it yourself."
	doContext       = "Answer with the one command that does what is asked; the rest of your reply is not shown." + blockRules
	questionContext = "This was typed at a shell prompt. If the best answer is one command, give that." + blockRules
	fixContext      = "The attachment is a command that the user ran. Say why it failed, and give the corrected command if there is one." + blockRules
)

// suggestion is the one piece of code in an answer.
type suggestion struct{ language, command string }

// suggest serves every way of asking for a command.
func (c *call) suggest(ctx context.Context) error {
	if err := c.checkSuggest(); err != nil {
		return err
	}
	switch {
	case c.fix:
		return c.fixLast(ctx)
	case c.shellQuestion:
		return c.answerQuestion(ctx)
	case c.shellWords:
		return c.replaceWords(ctx)
	}
	s, err := c.wantCommand(ctx)
	if err != nil {
		return err
	}
	return c.offer(ctx, s.command)
}

func (c *call) checkSuggest() error {
	switch {
	case c.configErr != nil: // it may hold the lists
		return c.configErr
	case c.do && c.fresh && len(c.words) == 0 && c.turn.File == "":
		return cli.Usagef("--do takes what is to be done, as in: hmm --new --do 'free port 8888'")
	case c.do && c.fix:
		return cli.Usagef("--do and --fix each ask for a command; leave one out")
	case c.turn.Mode != turn.ReadOnly || c.turn.Ask:
		return cli.Usagef("--do and --fix ask read-only, and you run the command; leave out --write, --danger and --ask")
	case c.turn.Dir != "":
		return cli.Usagef("the command would run here, not in %s; cd there in place of --cd", c.turn.Dir)
	case c.view.JSON || c.view.Final || c.dryRun || c.show || c.chore() != nil:
		return cli.Usagef("--do and --fix cannot go with --json, --final, --dry-run or a flag that asks nothing; --code prints only the command")
	case c.fix && c.turn.Host != "":
		return cli.Usagef("--fix is about a command of this shell, so it cannot go with --host")
	default:
		return c.policy.Check()
	}
}

func (c *call) checker() offer.Checker {
	return offer.Checker{Policy: c.policy, Shell: c.shell, Host: c.turn.Host}
}

// target names what a command is to be written for.
func (c *call) target() string {
	if c.turn.Host != "" {
		return "a POSIX sh on the remote machine, without ssh in front"
	}
	return c.shell.String()
}

// consult runs a turn that is shown on out, and returns the command in its answer, if there is one.
func (c *call) consult(ctx context.Context, instructions string, prompt turn.Prompt, out *os.File) (s suggestion, err error) {
	c.turn.Context, c.turn.WantCode = fmt.Sprintf(instructions, c.target()), false
	// --code is about the checked command here, and not for the renderer.
	defer func(code bool) { c.view.Code = code }(c.view.Code)
	c.view.Code = false
	written, err := capture(func(command *os.File) error { return c.ask(ctx, prompt, out, command) })
	c.fresh = false

	s.language, s.command, _ = strings.Cut(written, "\n")
	s.command = strings.TrimPrefix(strings.TrimSpace(s.command), "$ ")
	if !slices.Contains([]string{"", "sh", "bash", "zsh", "fish", "shell"}, strings.ToLower(s.language)) &&
		(s.language != "console" || strings.Contains(s.command, "\n")) { // more lines would be its output
		s.command = ""
	}
	return s, err
}

// capture returns what the children that run starts write to a pipe.
func capture(run func(*os.File) error) (string, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return "", fmt.Errorf("cannot connect the stages: %w", err)
	}
	defer r.Close()
	read := make(chan []byte)
	go func() {
		data, _ := io.ReadAll(r)
		read <- data
	}()
	err = run(w)
	_ = w.Close()
	return string(<-read), err
}

// wantCommand asks for a command alone. The answer is shown only if it has none.
func (c *call) wantCommand(ctx context.Context) (s suggestion, err error) {
	c.view.Final = true
	defer func() { c.view.Final = false }()
	answer, err := capture(func(out *os.File) error {
		return c.withPrompt(ctx, func(ctx context.Context, prompt turn.Prompt) (err error) {
			s, err = c.consult(ctx, doContext, prompt, out)
			return err
		})
	})
	if err == nil && s.command == "" {
		fmt.Fprint(c.Err, answer)
		err = errors.New("the answer is not one command")
	}
	return s, err
}

// answerQuestion serves a # line.
func (c *call) answerQuestion(ctx context.Context) (err error) {
	if term.Pending(c.In) { // the comment that opens a paste, in a terminal that does not mark those
		return nil
	}
	c.words = []string{strings.TrimPrefix(c.shell.Line, "# ")}
	var s suggestion
	if err := c.withPrompt(ctx, func(ctx context.Context, prompt turn.Prompt) error {
		s, err = c.consult(ctx, questionContext, prompt, c.Out)
		return err
	}); err != nil || s.command == "" || !offer.IsOne(s.command) {
		return err
	}
	// A block that names no language may as well be some output, or a file.
	if s.language == "" {
		if r := c.checker().Check(ctx, s.command); r.Syntax != nil || len(r.Missing) > 0 {
			return nil
		}
	}
	return c.offer(ctx, s.command)
}

// replaceWords serves the key. It prints the outcome's file, and then the new line.
func (c *call) replaceWords(ctx context.Context) error {
	// An Enter that was typed meanwhile would run the line, whichever it is by then.
	defer term.Discard(c.In)
	c.words = []string{strings.TrimPrefix(c.shell.Line, "# ")}
	s, err := c.wantCommand(ctx)
	if err != nil {
		return err
	}
	r := c.checker().Check(ctx, s.command)
	if r.Refusal != nil {
		return c.refuse(r)
	}
	r.Warn(c.Err, c.view.Color.Palette(c.Err))
	return c.print(c.noteOutcome(r, state.Edited, nil) + "\n" + r.Line)
}
