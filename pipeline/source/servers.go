package source

import (
	"context"

	"hmm/pipeline"
	"hmm/pipeline/ask"
	"hmm/pipeline/cli"
	"hmm/pipeline/project"
	"hmm/pipeline/remote"
)

// Server is an MCP server that hmm adds to a turn. It is told the turn's mode
// and guards its own tools, so its calls need no approval from the source.
type Server struct {
	Name string
	Path string
	Args []string
	// Variables are those that it needs beyond HOME and PATH.
	Variables []string
}

// withServers sets up the turn's MCP servers around answer.
func (t *Turn) withServers(ctx context.Context, answer func(context.Context) error) error {
	if t.Host != "" {
		stage, err := pipeline.Find("hmm-remote", cli.Argv{})
		if err != nil {
			return err
		}
		// Connecting here, and not in the server, tells of a bad host before any tokens are spent.
		conn, err := remote.Connect(ctx, t.Host)
		if err != nil {
			return err
		}
		defer conn.Close()
		args := []string{"--host=" + t.Host, "--control-socket=" + conn.Socket, "--remote-timeout=" + t.Remote.Timeout.String()}
		for _, entry := range t.Remote.Allow {
			args = append(args, "--remote-allow="+entry)
		}
		t.Servers = append(t.Servers, Server{remote.ServerName, stage.Path, args, []string{"SSH_AUTH_SOCK"}})
	}

	// The project's processes are this machine's, and would mislead a turn about a host.
	if t.Host == "" && project.UsesProc(t.Workspace) {
		if stage, err := pipeline.Find("hmm-proc", cli.Argv{}); err == nil {
			t.Servers = append(t.Servers, Server{"proc", stage.Path, []string{"mcp", "--project=" + t.Workspace},
				[]string{"HMM_STATE_DIR", "XDG_STATE_HOME", "USER", "LOGNAME", "TMPDIR"}})
		}
	}

	common := []string{"--turn=" + string(t.Mode)}
	if t.Ask && len(t.Servers) > 0 {
		socket, stop, err := ask.Serve(ctx, t.Person)
		if err != nil {
			return err
		}
		defer stop()
		common = append(common, "--ask-socket="+socket)
	}
	for i := range t.Servers {
		t.Servers[i].Args = append(t.Servers[i].Args, common...)
	}
	return answer(ctx)
}
