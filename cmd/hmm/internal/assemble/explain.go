package assemble

import (
	"context"
	"fmt"
	"os"
	"strings"

	"hmm/cmd/hmm/internal/manual"
	"hmm/pipeline/cli"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
)

const explainContext = "The message is a command for %s. Do not run it, or any part of it. Explain it part by part, " +
	"each program, option and operator, and say what it would change or destroy. Any attachment is from the manuals " +
	"of the version at hand: prefer it to what you remember, and point out an option that it does not list."

// explainWords is /explain. One word is a command line; several are one call, whose quoting the shell has taken.
func (c *call) explainWords(ctx context.Context, args []string) error {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) > 1 {
		args = []string{term.QuoteAll(args...)}
	}
	if c.turn.Mode != turn.ReadOnly || c.turn.Ask {
		return cli.Usagef("/explain runs nothing; leave out --write, --danger and --ask")
	}
	c.turn.NoStdin = c.turn.NoStdin || len(args) > 0
	prompt, err := c.turn.ReadPrompt(ctx, args, c.In, c.say)
	switch {
	case err != nil:
		return err
	case prompt.Text == "" || prompt.Text == "--help" || prompt.Text == "-h":
		return cli.Usagef("/explain takes a command, as in: hmm /explain 'du -sh * | sort -h'")
	default:
		return c.explain(ctx, prompt.Text, c.Out)
	}
}

func (c *call) explain(ctx context.Context, command string, out *os.File) error {
	ctx, cancel := cli.WithTimeout(ctx, c.turn.Timeout)
	defer cancel()
	prompt := turn.Prompt{Text: command}
	if c.turn.Host == "" { // this machine's manuals say nothing about another's versions
		var titles []string
		for _, page := range manual.For(ctx, command, c.checker().Check(ctx, command).Programs) {
			titles = append(titles, page.Title)
			prompt.Attachment += "$ " + page.Title + "\n" + page.Text + "\n\n"
		}
		if len(titles) > 0 {
			c.say("reading " + strings.Join(titles, ", "))
		} else {
			c.say("found no manual for this command here, so the answer is from the model's memory")
		}
	}
	// Being asked not to run it is not enough.
	if !c.turn.Agent.Direct() {
		c.turn.Codex.Disable = append(c.turn.Codex.Disable, "shell_tool")
	}
	c.turn.Context = fmt.Sprintf(explainContext, c.target())
	return c.ask(ctx, prompt, out, nil)
}
