// Package tools serves the operations over MCP, and guards them during an hmm turn.
package tools

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/ops"
	"hmm/pipeline/cli"
	"hmm/pipeline/table"
)

const (
	// maxTimeout is below the two minutes after which some clients give up on a call.
	maxTimeout = 110 * time.Second
	// callLimit bounds a call whatever the manifest's timeouts add up to.
	callLimit = 10 * time.Minute
)

const instructions = "These tools see the long-running processes that the person sees with hmm-proc, such as dev servers. " +
	"When asked why one fails, call list, then logs."

// Serve answers a client until it closes stdin.
func Serve(ctx context.Context, g Guard, std cli.Streams) error {
	schema, err := jsonschema.For[ops.Args](nil)
	if err != nil {
		return err
	}
	schema.Properties["scope"].Enum = []any{"project", ops.Global}
	schema.Properties["stream"].Enum = []any{string(api.Stdout), string(api.Stderr), string(api.System), string(api.Both)}
	schema.Properties["timeout_ms"].Maximum = new(float64(maxTimeout.Milliseconds()))
	if g.Project.Dir != "" {
		schema.Properties["project_root"].Description = "Leave it out for the current project"
	}

	session, hangUp := context.WithCancel(ctx)
	defer hangUp()
	server := mcp.NewServer(&mcp.Implementation{Name: "hmm-proc", Version: cli.Version}, &mcp.ServerOptions{Instructions: instructions})
	for _, t := range all {
		mcp.AddTool(server, t.describe(schema), func(ctx context.Context, _ *mcp.CallToolRequest, a ops.Args) (*mcp.CallToolResult, any, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(session, cancel)()
			return result(g.call(ctx, t.op, a))
		})
	}
	err = server.Run(ctx, &mcp.IOTransport{Reader: watchedInput{std.In, hangUp}, Writer: std.Out})
	if session.Err() != nil {
		return nil
	}
	return err
}

// watchedInput tells when the client has gone, so that no call keeps the server waiting.
type watchedInput struct {
	io.ReadCloser
	ended func()
}

func (w watchedInput) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if errors.Is(err, io.EOF) {
		w.ended()
	}
	return n, err
}

func (g Guard) call(ctx context.Context, op api.Op, a ops.Args) (api.Reply, error) {
	if a.ProjectRoot == "" && a.Scope != ops.Global {
		a.ProjectRoot = g.Project.Dir
		if a.ProjectRoot == "" && (a.Port != 0 || a.All != nil && *a.All) {
			a.ProjectRoot = "/" // the search covers every project anyway
		}
	}
	if a.Scope != ops.Global && !filepath.IsAbs(a.ProjectRoot) {
		return api.Reply{}, api.BadRequest.Errorf(`give project_root as an absolute path, or scope "global"`)
	}
	if a.After != nil && a.SessionID == "" {
		return api.Reply{}, api.BadRequest.Errorf("after needs the session_id that came with it")
	}
	plan, err := ops.Prepare(ctx, op, a)
	if err == nil {
		err = g.permit(ctx, plan)
	}
	if err != nil {
		return api.Reply{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, callLimit, api.Unavailable.Errorf("gave up after %s; status shows how far it got", callLimit))
	defer cancel()
	return plan.Run(ctx)
}

// result reports a failed outcome as an answer, and only a call that could not be made as an error.
func result(reply api.Reply, err error) (*mcp.CallToolResult, any, error) {
	if err != nil {
		reply = api.Failure(err)
	}
	text, err := table.JSONLine(reply)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: reply.Error != nil}, reply, err
}
