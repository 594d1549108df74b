// Package mcptool connects to MCP servers, and presents their tools.
package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/cli"
	"hmm/pipeline/clip"
	"hmm/pipeline/event"
	"hmm/pipeline/proc"
)

const startLimit = 30 * time.Second

// Server is an MCP server: a command to start, or else a URL.
type Server struct {
	Name    string
	Command *exec.Cmd
	URL     string
	Headers map[string]string
	// Own says that hmm supplies it, and that it guards and bounds its own calls.
	Own bool

	Tools   []Tool
	session *mcp.ClientSession
}

// Tool is one of a server's tools.
type Tool struct {
	chat.Tool
	Server *Server
	// Called is the server's own name for it.
	Called   string
	ReadOnly bool
}

// Connect starts the server, and lists its tools. Call Close even if it fails.
func (s *Server) Connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: s.URL, DisableStandaloneSSE: true, HTTPClient: &http.Client{
		Transport:     withHeaders(s.Headers),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	stderr := &clip.Buffer{Limit: 1000}
	if s.Command != nil {
		s.Command.Stderr, s.Command.SysProcAttr, s.Command.WaitDelay = stderr, proc.Detached(), 250*time.Millisecond
		transport = &mcp.CommandTransport{Command: s.Command, TerminateDuration: 2 * time.Second}
	}
	var err error
	if s.session, err = mcp.NewClient(&mcp.Implementation{Name: "hmm", Version: cli.Version}, nil).Connect(ctx, transport, nil); err == nil {
		err = s.list(ctx)
	}
	if err != nil {
		return fmt.Errorf("the MCP server %s did not start: %s", s.Name, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return nil
}

func (s *Server) list(ctx context.Context) error {
	for tool, err := range s.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		schema := json.RawMessage(`{"type":"object"}`)
		if tool.InputSchema != nil {
			schema = event.JSON(tool.InputSchema)
		}
		s.Tools = append(s.Tools, Tool{
			Tool:   chat.Tool{Name: chat.Identifier("mcp__" + s.Name + "__" + tool.Name), Description: tool.Description, Parameters: schema},
			Server: s, Called: tool.Name, ReadOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		})
	}
	return nil
}

// Close ends the server, and what it has left running.
func (s *Server) Close() {
	if s.session != nil {
		_ = s.session.Close() // how it exits no longer matters
	}
	if s.Command != nil && s.Command.Process != nil {
		proc.EndGroup(s.Command.Process.Pid)
	}
}

// Call calls the tool. A failure of the tool itself is a result, not an error.
func (t Tool) Call(ctx context.Context, arguments json.RawMessage) (result chat.Item, structured string, err error) {
	answer, err := t.Server.session.CallTool(ctx, &mcp.CallToolParams{Name: t.Called, Arguments: arguments})
	if err != nil {
		return result, "", err
	}
	var texts []string
	for _, content := range answer.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, c.Text)
		case *mcp.ImageContent:
			result.Images = append(result.Images, chat.DataURL(c.MIMEType, c.Data))
		case *mcp.AudioContent:
			texts = append(texts, "[audio left out]")
		default:
			texts = append(texts, string(event.JSON(c)))
		}
	}
	if answer.StructuredContent != nil {
		structured = string(event.JSON(answer.StructuredContent))
	}
	result.Text, result.Failed = cmp.Or(strings.Join(texts, "\n"), structured), answer.IsError
	return result, structured, nil
}

// withHeaders adds those headers that the protocol has not set itself.
type withHeaders map[string]string

func (headers withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range headers {
		if r.Header.Get(name) == "" {
			r.Header.Set(name, value)
		}
	}
	return http.DefaultTransport.RoundTrip(r)
}
