package agent

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"sync"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/cmd/hmm-agent/internal/child"
	"hmm/cmd/hmm-agent/internal/mcptool"
	"hmm/pipeline/clip"
	"hmm/pipeline/event"
	"hmm/pipeline/turn"
)

// listServers puts hmm's own first, so that no plugin can take their names.
func (j *job) listServers() (servers []*mcptool.Server) {
	for _, s := range j.Servers {
		cmd := exec.Command(s.Path, s.Args...)
		cmd.Dir, cmd.Env = j.Workspace, j.hooks.Env
		servers = append(servers, &mcptool.Server{Name: s.Name, Command: cmd, Own: true})
	}
	for _, p := range j.hooks.Plugins {
		for _, s := range p.Servers {
			server := &mcptool.Server{Name: s.Name, URL: s.URL, Headers: s.Headers}
			if s.Command != "" {
				env := slices.Concat(j.hooks.Env, []string{"PWD=" + s.Cwd})
				for name, value := range s.Env {
					env = append(env, name+"="+value)
				}
				server.Command = exec.Command(s.Command, s.Args...)
				server.Command.Dir, server.Command.Env = s.Cwd, slices.Concat(env, p.Environment())
			}
			servers = append(servers, server)
		}
	}
	return servers
}

// connect starts the turn's MCP servers. Only hmm's own are required.
func (j *job) connect(ctx context.Context) error {
	j.servers, j.mcp = j.listServers(), map[string]mcptool.Tool{}
	failures := make([]error, len(j.servers))
	var all sync.WaitGroup
	for i, s := range j.servers {
		all.Go(func() { failures[i] = s.Connect(ctx) })
	}
	if all.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for i, s := range j.servers {
		if err := failures[i]; err != nil && s.Own {
			return err
		} else if err != nil {
			j.warn(err.Error())
		}
		for _, tool := range s.Tools {
			if _, taken := j.mcp[tool.Name]; taken {
				j.warn("two MCP tools have the name " + tool.Name + ", so the second is left out")
				continue
			}
			j.mcp[tool.Name], j.tools = tool, append(j.tools, tool.Tool)
		}
	}
	return nil
}

func (j *job) disconnect() {
	var all sync.WaitGroup
	for _, s := range j.servers {
		all.Go(s.Close)
	}
	all.Wait()
}

func (j *job) callServer(ctx context.Context, c call, tool mcptool.Tool) chat.Item {
	needed := ""
	if !tool.Server.Own && !tool.ReadOnly && j.Mode != turn.Danger {
		needed = "its server is outside the sandbox, and does not call it read-only"
	}
	return j.callTool(ctx, c, event.Item{Server: tool.Server.Name, Tool: tool.Called}, needed, func() (chat.Item, string, error) {
		if tool.Server.Own {
			return tool.Call(ctx, c.ToolInput)
		}
		ctx, cancel := context.WithTimeout(ctx, j.Agent.CommandTimeout)
		defer cancel()
		result, structured, err := tool.Call(ctx, c.ToolInput)
		if errors.Is(err, context.DeadlineExceeded) {
			err = child.ErrTimeout
		}
		return result, structured, err
	})
}

// tidy makes a tool's text fit to be shown, stored and sent.
func (j *job) tidy(text string) string { return clip.Text(j.client.Redact(text), j.Agent.OutputLimit) }
