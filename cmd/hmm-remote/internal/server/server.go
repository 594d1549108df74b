// Package server is hmm-remote: one MCP tool, which judges a command and runs it on the host.
package server

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hmm/pipeline/ask"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/proc"
	"hmm/pipeline/remote"
	"hmm/pipeline/shell"
	"hmm/pipeline/turn"
)

const about = `
Usage: hmm-remote --host HOST [FLAG...]

Serve the MCP tool "shell" on stdin and stdout. It runs a command on HOST
through your own ssh, if the mode allows it. hmm --host starts this for you.`

const inputSchema = `{"type":"object","required":["command"],"additionalProperties":false,
"properties":{"command":{"type":"string","description":"A command line for POSIX sh"}}}`

// atOnce stays below the ten sessions that sshd allows a connection by default.
const atOnce = 6

type server struct {
	turn.RemoteOptions
	host, socket string
	mode         turn.Mode
	checker      *shell.Checker
	person       ask.Func
	slots        chan struct{}
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	s := &server{mode: turn.ReadOnly, slots: make(chan struct{}, atOnce)}
	var askSocket string
	app := cli.App{Name: "hmm-remote", About: about}
	g := app.Group("Flags")
	g.Checked(&s.host, "--host HOST", "Run the commands here", turn.CheckHost)
	cli.Choice(g, &s.mode, "--turn MODE", "read-only (the default), write or danger", turn.ReadOnly, turn.Write, turn.Danger)
	s.Declare(g)
	app.Group("").String(&s.socket, "--control-socket PATH", "Use this ssh connection")
	app.Group("").String(&askSocket, "--ask-socket PATH", "Ask the person here")
	operands, err := app.Parse(args, std.Out)
	if err != nil {
		return err
	}
	if s.host == "" || len(operands) > 0 {
		return cli.Usagef("expected --host HOST, and no operands")
	}
	if s.checker, err = shell.NewChecker(s.Allow); err != nil {
		return cli.Usagef("--remote-allow: %w", err)
	}
	if s.person = ask.Socket(askSocket); s.socket == "" {
		conn, err := remote.Connect(ctx, s.host)
		if err != nil {
			return err
		}
		defer conn.Close()
		s.socket = conn.Socket
	} else {
		proc.JoinParent()
	}

	tools := mcp.NewServer(&mcp.Implementation{Name: "hmm-remote", Version: cli.Version}, nil)
	mcp.AddTool(tools, &mcp.Tool{
		Name: remote.ToolName, Description: s.describe(askSocket != ""), InputSchema: json.RawMessage(inputSchema),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: s.mode == turn.ReadOnly && askSocket == ""},
	}, s.call)
	return tools.Run(ctx, &mcp.StdioTransport{})
}

func (s *server) describe(asks bool) string {
	text := "Run a command on the remote machine " + s.host + " with POSIX sh, and return its exit code and output. " +
		"Each call starts afresh in the home folder, with no stdin and no terminal. Long output loses its middle."
	switch {
	case s.mode != turn.ReadOnly:
		return text
	case asks:
		return text + " A command that is not known to only read runs only if the user approves it."
	default:
		return text + " Only commands that are known to only read will run; `sudo -n` may go in front of them."
	}
}

type arguments struct {
	Command string `json:"command"`
}

func (s *server) call(ctx context.Context, _ *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
	var text string
	var failed bool
	if script, refusal := s.admit(ctx, in.Command); refusal != "" {
		text, failed = remote.Refused(refusal), true
	} else {
		text, failed = s.run(ctx, script)
	}
	return &mcp.CallToolResult{IsError: failed, Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
}

// admit returns the script to run for a command, or why there is none.
func (s *server) admit(ctx context.Context, command string) (script, refusal string) {
	v, needs := s.checker.Judge(command), "--write"
	// A command starts in the home folder, where `rm -rf *` is no small thing.
	if home := s.checker.Judge("cd\n" + command); home.Class == shell.Catastrophic {
		v = home
	}
	if v.Class == shell.Catastrophic || v.Script == "" {
		needs = "--danger"
	}
	switch {
	case s.mode == turn.Danger || s.mode == turn.Write && needs == "--write":
		return command, ""
	case v.Class == shell.Reads:
		return v.Script, ""
	case s.person(ctx, event.Approval{Action: "run this on " + s.host, Subject: command, Reason: v.Reason}) == ask.Yes:
		return command, ""
	default:
		return "", v.Part + "\n" + v.Reason + "\nNothing was run. The user's " + needs + " allows it."
	}
}
