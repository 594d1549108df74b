// Package drive is hmm-codex: it has Codex answer a turn, through `codex exec`
// or `codex app-server`, and writes the same events either way.
package drive

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/cmd/hmm-codex/internal/sandbox"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/source"
	"hmm/pipeline/state"
)

const about = `
Usage: hmm-codex [--resume ID] [FLAG...] [--] [WORD...]

Run one turn of Codex, and write it to stdout as JSON Lines. Stdin is the
prompt if there are no words, and attached to it otherwise.`

// job is one turn of Codex.
type job struct {
	source.Turn
	binary codex.Binary
	plan   *sandbox.Plan
	relay  *relay
	schema schema
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	j := &job{}
	app := cli.App{Name: "hmm-codex", About: about}
	j.Declare(&app)
	j.Codex.Declare(&app)
	var open, examine bool
	app.Group("").Bool(&open, "--open", "Open the thread in Codex's own interface")
	app.Group("").Bool(&examine, "--doctor", "Check Codex, and print the findings")
	words, err := app.Parse(args, std.Out)
	switch {
	case err != nil:
		return err
	case open:
		return j.open()
	case examine:
		return codex.Examine(ctx, std.Out)
	}
	return j.Run(ctx, state.DefaultProvider, words, std, j.answer)
}

func (j *job) answer(ctx context.Context) (err error) {
	if j.binary, err = codex.Find(); err != nil {
		return err
	}
	if err := j.readFiles(); err != nil {
		return err
	}
	j.plan, err = sandbox.New(&j.Options, j.Workspace, func() codex.Version { return j.binary.Version(ctx, !j.Once) })
	if err != nil {
		return err
	}
	if j.plan.DropRules && j.Ask {
		return fmt.Errorf("--ask cannot work: this Codex runs what your rules allow outside the sandbox, unasked; update it with `%s`", codex.Install)
	}
	if j.plan.Warning != "" {
		j.Out.Notice(event.Warning, j.plan.Warning)
	}
	j.relay = newRelay(&j.Turn, func() bool { return j.binary.LoggedOut(ctx) })
	defer j.relay.account()

	if j.Ask {
		return j.withThread(ctx, j.stream)
	}
	if j.Stream && j.Codex.ExecOnly() == "" && !j.plan.DropRules {
		j.relay.expect(j.Resume)
		if err = j.stream(ctx); err == nil || j.relay.started || ctx.Err() != nil {
			return err
		}
		j.Out.Notice(event.Debug, "not streaming: "+err.Error())
	}
	return j.withThread(ctx, j.exec)
}

// withThread tries a turn until it gets a thread. The model has not seen the
// prompt of an attempt that got none, so no prompt is sent twice.
func (j *job) withThread(ctx context.Context, attempt func(context.Context) error) error {
	// The Codex of the last turn can hold the thread for a moment longer.
	patience := time.Now().Add(3 * time.Second)
	for {
		j.relay.expect(j.Resume)
		err := attempt(ctx)
		if err == nil || j.Resume == "" || j.relay.started || ctx.Err() != nil {
			return err
		}
		says := func(text string) bool { return strings.Contains(err.Error(), text) }
		switch {
		case says("no rollout found"), says("is archived"), says("invalid session id"), says("invalid thread id"):
			j.relay.lost(j.Resume)
			j.Resume = ""
		case !says("already has an active writer"):
			return err
		case time.Now().After(patience):
			return fmt.Errorf("thread %s is in use by another Codex; let that finish, or start another with --new", j.Resume)
		}
	}
}

// settings returns the flags that both transports take.
func (j *job) settings() (args []string) {
	args = appendFlag(args, "--config", j.plan.Config...)
	args = appendFlag(args, "--enable", j.Codex.Enable...)
	args = appendFlag(args, "--disable", j.Codex.Disable...)
	for _, s := range j.Servers {
		args = append(args, codex.Setting("mcp_servers."+s.Name, mcpServer{
			Command: s.Path, Args: s.Args, Variables: present(s.Variables),
			Approval: "approve", Required: true, OmitFrom: []string{"deferred"}, Timeout: int(365 * 24 * time.Hour / time.Second),
		})...)
	}
	return args
}

// mcpServer is an entry of Codex's mcp_servers. Unless it is required and kept
// from being deferred, the model may never see its tools. Our servers bound
// their own calls, but not the time that a person takes to answer.
type mcpServer struct {
	Command   string   `toml:"command"`
	Args      []string `toml:"args"`
	Variables []string `toml:"env_vars"`
	Approval  string   `toml:"default_tools_approval_mode"`
	Required  bool     `toml:"required"`
	OmitFrom  []string `toml:"omit_tools_from"`
	Timeout   int      `toml:"tool_timeout_sec"`
}

func present(variables []string) []string {
	set := []string{}
	for _, name := range variables {
		if _, ok := os.LookupEnv(name); ok {
			set = append(set, name)
		}
	}
	return set
}

func appendFlag(args []string, flag string, values ...string) []string {
	for _, value := range values {
		switch {
		case strings.HasPrefix(value, "-"):
			args = append(args, flag+"="+value)
		case value != "":
			args = append(args, flag, value)
		}
	}
	return args
}
