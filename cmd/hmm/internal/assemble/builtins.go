package assemble

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hmm/cmd/hmm/internal/doctor"
	"hmm/cmd/hmm/internal/usercmd"
	"hmm/pipeline/cli"
	"hmm/pipeline/health"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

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
