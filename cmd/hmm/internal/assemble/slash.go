package assemble

import (
	"context"
	"os"
	"slices"
	"strings"

	"hmm/cmd/hmm/internal/usercmd"
	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/turn"
)

// builtin is one of hmm's own slash commands.
type builtin struct {
	name, about string // with no about, it is not listed
	run         func(c *call, ctx context.Context, args []string) error
	anyConfig   bool // it runs even if the config is broken
}

func builtins() []builtin {
	return []builtin{
		{"history", "List conversations; show, search, resume, delete or clear them", (*call).history, false},
		{"explain", "Explain a command part by part, from this machine's manuals", (*call).explainWords, false},
		{"usage", "Count tokens by day and model", (*call).usage, false},
		{"codex", "Open this terminal's thread in Codex's own interface", (*call).openCodex, false},
		{"proc", "Run and watch a project's long-running processes", (*call).proc, true},
		{"doctor", "Check what hmm depends on", (*call).doctor, true},
		{"help", "List the commands", (*call).help, true},
		{"complete", "", (*call).complete, true},
	}
}

func findBuiltin(name string) (builtin, bool) {
	all := builtins()
	if at := slices.IndexFunc(all, func(b builtin) bool { return b.name == name }); at >= 0 {
		return all[at], true
	}
	return builtin{}, false
}

// slash returns the name that the first word may be a command by. It is one
// only if such a command exists: `hmm /etc/hosts is wrong` is a prompt.
func (c *call) slash() string {
	if len(c.words) == 0 || c.app.Literal || !strings.HasPrefix(c.words[0], "/") {
		return ""
	}
	return c.words[0][1:]
}

func (c *call) builtin() (builtin, bool) { return findBuiltin(c.slash()) }

// userCommand becomes the person's own program, or puts their saved prompt in
// front of the other words. Any other first word stays as it is.
func (c *call) userCommand(ctx context.Context) error {
	command, ok := usercmd.Find(c.slash())
	switch {
	case !ok:
		c.pointOutSlip()
		return nil
	case !command.IsPrompt && c.dryRun:
		return cli.Usagef("--dry-run shows a turn, and /%s is a program", command.Name)
	case !command.IsPrompt:
		argv := cli.Argv{Args: c.words[1:]}
		if c.key.Session != "" {
			argv.Env = []string{"HMM_SESSION=" + c.key.Session}
		}
		return become(pipeline.Stage{Path: command.Path, Argv: argv})
	}
	saved, err := (&turn.Options{File: command.Path, NoStdin: true}).ReadPrompt(ctx, nil, c.In, c.say)
	c.words, c.turn.Once = []string{strings.TrimSpace(saved.Text + "\n\n" + strings.Join(c.words[1:], " "))}, true
	return err
}

// pointOutSlip names the command that a first word is close to, unless it is a path.
func (c *call) pointOutSlip() {
	if c.slash() == "" {
		return
	}
	var names []string
	for _, b := range builtins() {
		if b.about != "" {
			names = append(names, b.name)
		}
	}
	if _, err := os.Lstat(c.words[0]); err != nil {
		if near := cli.Nearest(c.slash(), names); near != "" {
			c.say(c.words[0] + " is no command, so it is sent as a prompt; did you mean /" + near + "?")
		}
	}
}
