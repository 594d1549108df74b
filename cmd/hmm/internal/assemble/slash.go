package assemble

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"hmm/cmd/hmm/internal/doctor"
	"hmm/cmd/hmm/internal/usercmd"
	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/health"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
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

// become replaces hmm with a program, whose status and signals are then simply its own.
func become(s pipeline.Stage) error {
	for _, variable := range s.Env {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	err := syscall.Exec(s.Path, append([]string{s.Path}, s.Args...), os.Environ())
	return cli.Errorf(cli.StatusMissing, "cannot start %s: %w", s.Path, err)
}

func becomeStage(name string, argv cli.Argv, args ...string) error {
	argv.Args = append(argv.Args, args...)
	stage, err := pipeline.Find(name, argv)
	if err != nil {
		return err
	}
	return become(stage)
}

// tableFlags hands on the flags that came before a command which prints a table.
func (c *call) tableFlags() (args []string) {
	if c.view.JSON {
		args = append(args, "--json")
	}
	if c.view.Color != term.Auto {
		args = append(args, "--color="+string(c.view.Color))
	}
	return args
}

// onlyJSON parses the arguments of a command that takes --json and no more.
func (c *call) onlyJSON(name string, args []string) error {
	b, _ := findBuiltin(name)
	app := cli.App{Name: "hmm /" + name, About: "Usage: hmm /" + name + " [--json]\n\n" + b.about + "."}
	app.Group("Output").Bool(&c.view.JSON, "--json", "Print JSON Lines")
	operands, err := app.Parse(args, c.Out)
	if err == nil && len(operands) > 0 {
		err = cli.Usagef("/%s takes no words; to send them as a prompt, put -- first", name)
	}
	return err
}

func (c *call) usage(_ context.Context, args []string) error {
	if err := c.onlyJSON("usage", args); err != nil {
		return err
	}
	return becomeStage("hmm-session", cli.Argv{Args: c.tableFlags()}, "usage")
}

func (c *call) proc(_ context.Context, args []string) error {
	if c.view.JSON && len(args) > 0 {
		args = slices.Insert(args, 1, "--json")
	}
	return becomeStage("hmm-proc", cli.Argv{}, args...)
}

func (c *call) openCodex(_ context.Context, args []string) error {
	id, err := c.thread()
	switch {
	case err != nil:
		return err
	case len(args) > 0:
		return cli.Usagef("/codex takes no arguments; flags such as --write go before it")
	case id == "":
		return errors.New("no active thread; ask something first, or pick one with `hmm /history resume ID`")
	}
	if c.turn.Agent.Direct() {
		c.turn.Model = "" // it is the other provider's
	}
	return becomeStage("hmm-codex", cli.Forward(c.sourceFlags[0], c.codexFlags), "--open", "--resume="+id)
}

func (c *call) doctor(ctx context.Context, args []string) error {
	if err := c.onlyJSON("doctor", args); err != nil {
		return err
	}
	findings := doctor.Examine(ctx, c.turn.Agent.Direct(), c.configErr)
	err := table.Report(c.Out, c.view.Color.Palette(c.Out), c.view.JSON, table.Columns("CHECK", "STATUS", "DETAIL", "FIX"), findings,
		func(f health.Finding) []string { return []string{f.Check, string(f.Verdict), f.Detail, f.Fix} })
	if err == nil && slices.ContainsFunc(findings, func(f health.Finding) bool { return f.Verdict == health.Fail }) {
		err = cli.Exit(cli.StatusFailed)
	}
	return err
}

// listed is a row of /help.
type listed struct {
	Command string `json:"command"`
	About   string `json:"about"`
}

func allCommands() (all []listed) {
	for _, b := range builtins() {
		if b.about != "" {
			all = append(all, listed{"/" + b.name, b.about})
		}
	}
	for _, command := range usercmd.All() {
		kind := "program"
		if command.IsPrompt {
			kind = "prompt"
		}
		if _, hidden := findBuiltin(command.Name); !hidden {
			all = append(all, listed{"/" + command.Name, fmt.Sprintf("Your %s %s", kind, command.Path)})
		}
	}
	return all
}

func (c *call) help(_ context.Context, args []string) error {
	if err := c.onlyJSON("help", args); err != nil {
		return err
	}
	return table.Report(c.Out, c.view.Color.Palette(c.Out), c.view.JSON, table.Columns("COMMAND", "ABOUT"), allCommands(),
		func(l listed) []string { return []string{l.Command, l.About} })
}
