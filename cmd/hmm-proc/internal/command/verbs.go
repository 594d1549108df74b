package command

import (
	"context"
	_ "embed"
	"math"
	"os"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/ops"
	"hmm/cmd/hmm-proc/internal/tools"
	"hmm/pipeline/cli"
	"hmm/pipeline/proc"
	"hmm/pipeline/project"
	"hmm/pipeline/turn"
)

//go:embed SKILL.md
var skill string

type verb struct {
	name, operands string
	least, most    int
	about          string
	flags          func(*call, *cli.Group)
	do             func(*call, context.Context, api.Op) error
}

const many = math.MaxInt

var verbs = []verb{
	{"up", "[NAME...]", 0, many, "Start the manifest in order, and wait until ready", upFlags, (*call).up},
	{"start", "NAME...", 1, many, "Start processes, without their prerequisites", readyFlags, (*call).plain},
	{"run", "NAME -- COMMAND...", 1, 1, "Start a command that no manifest declares", runFlags, (*call).runCommand},
	{"restart", "NAME...", 1, many, "Stop and start, applying a changed definition", readyFlags, (*call).plain},
	{"stop", "NAME...", 1, many, "Stop processes, and keep their logs", nil, (*call).plain},
	{"remove", "NAME...", 1, many, "Stop processes, and discard their logs", nil, (*call).plain},
	{"down", "", 0, 0, "Stop every process of the project", nil, (*call).plain},
	{"status", "[NAME...]", 0, many, "Show processes; with a name, its ports too", nil, (*call).plain},
	{"list", "", 0, 0, "List processes", listFlags, (*call).plain},
	{"logs", "[NAME...]", 0, many, "Print output", logsFlags, (*call).logs},
	{"wait", "NAME", 1, 1, "Wait for a line, or for the exit", waitFlags, (*call).plain},
	{"events", "[NAME...]", 0, many, "Show recent launches, exits and failures", eventsFlags, (*call).plain},
	{"input", "NAME", 1, 1, "Type on a process's terminal", inputFlags, (*call).plain},
	{"signal", "NAME SIGNAL", 2, 2, "Send a signal to a process's group", nil, (*call).signal},
	{"shutdown", "", 0, 0, "Stop the daemon, and every project's processes", nil, (*call).plain},
	{"mcp", "", 0, 0, "Serve the MCP tools on stdin and stdout", mcpFlags, (*call).mcp},
	{"skill", "", 0, 0, "Print instructions for an agent without MCP", nil, (*call).skill},
	{"version", "", 0, 0, "Print the version", nil, (*call).version},
}

func readyFlags(c *call, g *cli.Group) {
	g.Bool(&c.NoWait, "--no-wait", "Wait only for those that others come after")
	g.Duration(&c.timeout, "-t --timeout DURATION", "Wait this long for each, not its ready.timeout")
}

func upFlags(c *call, g *cli.Group) {
	g.Bool(&c.detach, "-d --detach", "Do not follow the output, even on a terminal")
	readyFlags(c, g)
}

func runFlags(c *call, g *cli.Group) {
	g.Bool(&c.detach, "-d --detach", "Return once it has started")
	g.Bool(&c.TTY, "--tty", "Give it a terminal")
}

func listFlags(c *call, g *cli.Group) {
	g.Bool(&c.all, "-a --all", "Cover every project and the global scope")
	g.Int(&c.Port, "--port PORT", "Find what listens on PORT, in every scope")
}

func filterFlags(c *call, g *cli.Group) {
	g.Int(&c.Tail, "-n --tail N", "Only the newest N")
	g.String(&c.since, "--since WHEN", "Only since a duration ago, or an RFC 3339 time")
	g.String(&c.Match, "-m --match REGEXP", "Only those that match")
}

func cursorFlags(c *call, g *cli.Group) {
	g.String(&c.cursor, "--after-cursor CURSOR", "Only lines after CURSOR")
	g.String(&c.SessionID, "--session-id ID", "Refuse the cursor unless it is from this log")
}

func logsFlags(c *call, g *cli.Group) {
	cli.Choice(g, &c.Stream, "-s --stream STREAM", "stdout, stderr, system or both (all three)", api.Stdout, api.Stderr, api.System, api.Both)
	filterFlags(c, g)
	g.Int(&c.Context, "--context N", "With --match, N lines around each")
	g.Int(&c.LimitBytes, "--limit-bytes N", "At most N bytes of text")
	g.Bool(&c.follow, "-f --follow", "Keep printing what comes, across restarts")
	cursorFlags(c, g)
}

func waitFlags(c *call, g *cli.Group) {
	g.String(&c.Match, "-m --match REGEXP", "Wait for a line that matches")
	g.Duration(&c.timeout, "-t --timeout DURATION", "Give up after this long, not 30s")
	cursorFlags(c, g)
}

func eventsFlags(c *call, g *cli.Group) {
	g.Bool(&c.Failed, "--failed", "Only failures")
	filterFlags(c, g)
}

func inputFlags(c *call, g *cli.Group) {
	g.String(&c.Text, "--text TEXT", "Type exactly TEXT; no newline is added")
	g.String(&c.Base64, "--base64 DATA", "Type these bytes")
}

func mcpFlags(c *call, g *cli.Group) {
	cli.Choice(g, &c.guard.Mode, "--turn MODE", "Guard the tools as for a read-only, write or danger turn", turn.ReadOnly, turn.Write, turn.Danger)
	g.String(&c.ProjectRoot, "-C --project DIR", "Use the project of DIR when a call names none")
	g.String(&c.guard.AskSocket, "--ask-socket PATH", "With --turn, ask the person through this socket")
}

// plain is a verb that is one operation.
func (c *call) plain(ctx context.Context, op api.Op) error {
	reply, err := ops.Do(ctx, op, c.Args)
	if err != nil {
		return err
	}
	return c.report(op, reply)
}

func (c *call) signal(ctx context.Context, op api.Op) error {
	c.Names, c.Signal = c.Names[:1], c.Names[1]
	return c.plain(ctx, op)
}

func (c *call) mcp(ctx context.Context, _ api.Op) (err error) {
	if c.guard.Mode == "" && c.guard.AskSocket != "" || c.guard.Mode != "" && c.ProjectRoot == "" {
		return cli.Usagef("--ask-socket needs --turn, and --turn needs --project")
	}
	if c.ProjectRoot != "" {
		if c.guard.Project, err = project.Find(c.ProjectRoot); err != nil {
			return cli.Usagef("--project %s: %v", c.ProjectRoot, cli.Reason(err))
		}
	}
	if c.guard.Mode != "" {
		proc.JoinParent()
	}
	return tools.Serve(ctx, c.guard, c.std)
}

func (c *call) skill(context.Context, api.Op) error { return write(c.std.Out, skill) }

func (c *call) version(context.Context, api.Op) error {
	if !c.json {
		return write(c.std.Out, "hmm-proc "+cli.Version+"\n")
	}
	d := document{Version: cli.Version}
	// Go stamps no time on a build, so that builds can be reproduced.
	if self, err := os.Executable(); err == nil {
		if info, err := os.Stat(self); err == nil {
			d.BuildTime = info.ModTime().UTC().Truncate(time.Second)
		}
	}
	return c.printJSON(d)
}
