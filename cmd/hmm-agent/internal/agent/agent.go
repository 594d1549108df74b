// Package agent is hmm-agent: it calls a model and runs the tools that it asks
// for until it has answered, and writes the events that Codex would.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/cmd/hmm-agent/internal/mcptool"
	"hmm/cmd/hmm-agent/internal/plugin"
	"hmm/cmd/hmm-agent/internal/provider"
	"hmm/cmd/hmm-agent/internal/thread"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/source"
	"hmm/pipeline/turn"
)

const about = `
Usage: hmm-agent --provider NAME [--resume ID] [FLAG...] [--] [WORD...]

Run one turn against a provider's API, and write it to stdout as JSON Lines.
Stdin is the prompt if there are no words, and attached to it otherwise.`

// job is one turn.
type job struct {
	source.Turn
	client *provider.Client
	thread *thread.Thread
	hooks  plugin.Hooks
	shell  shell

	system  string
	tools   []chat.Tool
	servers []*mcptool.Server
	mcp     map[string]mcptool.Tool

	prompt chat.Item
	items  int // how many have been given an id
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	j := &job{}
	words, err := j.parse(args, std)
	if err != nil {
		return err
	}
	key := provider.Key(&j.Agent)
	if key == "" {
		key = borrowKey(ctx, j.Agent.Owner())
	}
	if j.client, err = provider.New(&j.Agent, j.Model, key); err != nil {
		return err
	}
	return j.Run(ctx, j.Agent.Owner(), words, std, j.answer)
}

func (j *job) parse(args []string, std cli.Streams) (words []string, err error) {
	app := cli.App{Name: "hmm-agent", About: about}
	j.Declare(&app)
	o := &j.Agent
	for _, f := range append(o.Declare(&app).Flags, app.Group("Turn").Flags...) {
		switch name := strings.ToUpper(strings.ReplaceAll(f.Names[0], "-", "_")); name {
		case "MODEL", "RESUME":
			f.Env("AGENT_" + name)
		case "REASONING_EFFORT", "SERVICE_TIER", "INSTRUCTIONS_FILE", "PLUGINS", "COMPACT_TOKENS", "OUTPUT_LIMIT":
			if os.Getenv("HMM_"+name) == "" {
				f.Env("AGENT_" + name)
			}
		}
	}
	// Codex's flags are declared only so that each can be refused by name.
	codex := j.Codex.Declare(&app)
	codex.Title = ""
	if words, err = app.Parse(args, std.Out); err != nil {
		return nil, err
	}
	if given := cli.Forward(codex).Args; len(given) > 0 {
		flag, _, _ := strings.Cut(given[0], "=")
		return nil, cli.Usagef("%s is an option of Codex; leave it out, or use hmm-codex", flag)
	}
	if j.Once && j.Resume == os.Getenv("AGENT_RESUME") {
		j.Resume = ""
	}
	o.CompactTokens, o.OutputLimit = cmp.Or(o.CompactTokens, 244_800), cmp.Or(o.OutputLimit, 40_000)
	o.MaxSteps, o.CommandTimeout = cmp.Or(o.MaxSteps, 100), cmp.Or(o.CommandTimeout, 5*time.Minute)
	return words, o.Settle()
}

func (j *job) warn(message string) { j.Out.Notice(event.Warning, j.client.Redact(message)) }

func (j *job) answer(ctx context.Context) error {
	begun := time.Now()
	err := j.prepare(ctx)
	// The servers take a moment to stop, and the answer need not wait for that.
	defer j.disconnect()
	defer j.shell.lender.close()
	if err == nil {
		err = j.openThread(ctx)
	}
	if err != nil {
		return err
	}
	before := tokens(j.thread.Total)
	j.thread.Begin()
	j.Out.Line(event.StartedThread(j.thread.ID))
	j.Out.Line(event.Encode(event.TurnStarted, struct{}{}))

	if err = j.converse(ctx); ctx.Err() != nil && err != nil {
		err = context.Cause(ctx)
	} else if err != nil {
		err = cli.Errorf(cli.Status(err), "%s", j.client.Redact(err.Error()))
		j.Out.Line(event.Encode(event.Error, event.Failure{Message: err.Error()}))
	}
	j.thread.End(time.Since(begun), err, err != nil && ctx.Err() != nil)
	j.thread.Close()
	usage := event.Usage{Tokens: tokens(j.thread.Total).Since(before), Model: j.client.Model, ContextTokens: j.thread.Fill}
	if err == nil {
		j.Close(event.TurnCompleted, event.CompletedTurn(j.thread.Total), &usage)
	} else if usage.Total() > 0 {
		j.Out.Line(event.Encode(event.HmmUsage, usage))
	}
	return err
}

func tokens(u event.WireUsage) event.Tokens {
	return event.Tokens{Input: u.Input, Cached: u.Cached, Output: u.Output}
}

// prepare gathers all that can be wrong before a thread is touched.
func (j *job) prepare(ctx context.Context) error {
	if err := j.client.Authorise(ctx); err != nil {
		return err
	}
	j.prompt = chat.Item{Kind: chat.User, Text: j.Message}
	for _, path := range j.Images {
		image, err := chat.ReadImage(path)
		if err != nil {
			return fmt.Errorf("--image %w", err)
		}
		j.prompt.Images = append(j.prompt.Images, image)
	}
	plugins, err := plugin.Load(j.Agent.Plugins, j.warn)
	if err != nil {
		return err
	}
	j.hooks = plugin.Hooks{Plugins: plugins, Env: j.environment(), Tether: j.Tether, Warn: j.warn}
	if j.system, err = j.systemPrompt(); err != nil {
		return err
	}
	j.tools = []chat.Tool{j.shellTool(), imageTool}
	return j.connect(ctx)
}

// environment is that of every child. It gives a subagent this turn's settings, and a thread of its own.
func (j *job) environment() []string {
	o := &j.Agent
	env := append(provider.WithoutKeys(os.Environ()), turn.NestedVariable+"=1", "PWD="+j.Workspace, "AGENT_RESUME=", "HMM_PROVIDER="+o.Provider)
	for _, setting := range [][2]string{
		{"HMM_BASE_URL", o.BaseURL}, {"AGENT_MODEL", j.Model}, {"AGENT_REASONING_EFFORT", o.Effort}, {"AGENT_SERVICE_TIER", o.Tier},
		{"AGENT_INSTRUCTIONS_FILE", o.InstructionsFile}, {"AGENT_PLUGINS", o.Plugins},
	} {
		if setting[1] != "" {
			env = append(env, setting[0]+"="+setting[1])
		}
	}
	return env
}

func (j *job) openThread(ctx context.Context) (err error) {
	if j.Resume != "" {
		if j.thread, err = thread.Resume(ctx, j.Resume, j.warn); err != nil || j.thread != nil {
			return err
		}
		j.warn("can no longer resume thread " + j.Resume + ", so this is a new one")
	}
	j.thread = thread.New(ctx, j.Workspace, !j.Once, j.warn)
	return nil
}

// hook runs the hooks of an event.
func (j *job) hook(ctx context.Context, in plugin.Input) (plugin.Verdict, error) {
	in.Session, in.Transcript, in.Dir = j.thread.ID, j.thread.Path, j.Workspace
	in.Mode = map[turn.Mode]string{turn.ReadOnly: "default", turn.Write: "acceptEdits", turn.Danger: "bypassPermissions"}[j.LocalMode()]
	if len(j.hooks.Plugins) > 0 {
		j.thread.Flush() // a hook may read the transcript
	}
	return j.hooks.Run(ctx, in)
}

func (j *job) addContext(texts ...string) {
	for _, text := range texts {
		j.thread.Add(chat.NewContext(j.client.Redact(text)))
	}
}
