// Package command is the command line of hmm-proc.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/daemon"
	"hmm/cmd/hmm-proc/internal/ops"
	"hmm/cmd/hmm-proc/internal/tools"
	"hmm/pipeline/cli"
	"hmm/pipeline/turn"
)

const about = `
Usage: hmm-proc VERB [FLAG...] [NAME...]

Keep long-running processes, such as dev servers, where you and the assistant
both see them. They are declared in hum.yaml, or started with run.
hmm-proc VERB --help shows a verb's own flags.

Verbs:`

// call is one command line.
type call struct {
	ops.Args
	std cli.Streams

	json, global, detach, follow, all bool
	timeout                           time.Duration
	since, cursor                     string
	guard                             tools.Guard
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	if len(args) > 0 && args[0] == daemon.Verb {
		return daemon.Run(ctx, args[1:], std)
	}
	// What is started here outlives a turn, and must not pass for one of its commands.
	_ = os.Unsetenv(turn.NestedVariable)
	debug.SetGCPercent(400) // most calls are then over before the first collection
	c := &call{std: std}
	err := c.run(ctx, args)
	if !cli.Reportable(err) || ctx.Err() != nil {
		return err
	}
	if cli.Status(err) == cli.StatusUsage { // here, 2 means timed out
		err = api.BadRequest.Errorf("%v", err)
	}
	// The flags may be what could not be parsed.
	flags, _ := splitAtDashes(args)
	if c.json || slices.Contains(flags, "--json") || slices.Contains(flags, "-j") {
		return errors.Join(c.printJSON(document{Reply: api.Failure(err)}), cli.Exit(cli.StatusFailed))
	}
	return err
}

func splitAtDashes(args []string) (before, after []string) {
	if at := slices.Index(args, "--"); at >= 0 {
		return args[:at], args[at+1:]
	}
	return args, nil
}

func (c *call) run(ctx context.Context, args []string) error {
	name, args := cutVerb(args)
	at := slices.IndexFunc(verbs, func(v verb) bool { return v.name == name })
	if at < 0 {
		return c.noVerb(name, args)
	}
	v := verbs[at]
	usage := strings.TrimSpace(fmt.Sprintf("hmm-proc %s [FLAG...] %s", v.name, v.operands))
	app := cli.App{Name: "hmm-proc", About: "Usage: " + usage + "\n\n" + v.about + "."}
	if v.flags != nil {
		v.flags(c, app.Group("Flags"))
	}
	if v.name != "mcp" {
		c.declareCommon(&app)
	}
	operands, err := app.Parse(args, c.std.Out)
	if err != nil {
		return err
	}
	if _, argv := splitAtDashes(args); v.name == "run" && len(argv) > 0 && len(argv) <= len(operands) {
		operands, c.Argv = operands[:len(operands)-len(argv)], argv
	}
	if len(operands) < v.least || len(operands) > v.most {
		return cli.Usagef("expected: %s", usage)
	}
	c.Names = operands
	if err := c.settle(); err != nil {
		return err
	}
	return v.do(c, ctx, api.Op(v.name))
}

// cutVerb finds the verb, which the selectors may precede.
func cutVerb(args []string) (name string, rest []string) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if slices.Contains([]string{"-C", "--project", "-F", "--file"}, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return args[i], slices.Concat(args[:i], args[i+1:])
		}
	}
	return "", args
}

func (c *call) noVerb(name string, args []string) error {
	var names []string
	var help strings.Builder
	for _, v := range verbs {
		names = append(names, v.name)
		fmt.Fprintf(&help, "\n  %-26s %s", v.name+" "+v.operands, v.about)
	}
	if name == "help" {
		name, args = "", []string{"--help"}
	}
	if name != "" {
		return cli.Usagef("unknown verb %q; expected one of %s", name, strings.Join(names, ", "))
	}
	app := cli.App{Name: "hmm-proc", About: about + help.String()}
	c.declareCommon(&app)
	if _, err := app.Parse(args, c.std.Out); err != nil {
		return err
	}
	return cli.Usagef("expected a verb, such as up, list or logs; see hmm-proc --help")
}

func (c *call) declareCommon(app *cli.App) {
	g := app.Group("For any verb")
	g.String(&c.ProjectRoot, "-C --project DIR", "Use the project of DIR")
	g.String(&c.Manifest, "-F --file FILE", "Use this manifest, not the nearest")
	g.Bool(&c.global, "-g --global", "Use the processes that belong to no project")
	g.Bool(&c.json, "-j --json", "Print one JSON object a line")
}

// settle turns the flags that have a form of their own into arguments.
func (c *call) settle() (err error) {
	if c.global {
		c.Scope = ops.Global
	}
	if c.all {
		c.All = &c.all
	}
	c.TimeoutMS = milliseconds(c.timeout)
	if c.cursor != "" {
		if c.After, err = parseCursor(c.cursor); err != nil {
			return err
		}
	}
	if c.since != "" {
		c.SinceMS, err = parseSince(c.since, time.Now())
	}
	return err
}
