package plugin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"hmm/cmd/hmm-agent/internal/child"
	"hmm/pipeline"
	"hmm/pipeline/clip"
	"hmm/pipeline/event"
)

// Event is a moment at which hooks run.
type Event string

// The events of Claude Code that have hooks here.
const (
	SessionStart     Event = "SessionStart"
	UserPromptSubmit Event = "UserPromptSubmit"
	PreToolUse       Event = "PreToolUse"
	PostToolUse      Event = "PostToolUse"
	Stop             Event = "Stop"
)

const (
	hookSeconds   = 60
	maxHookOutput = 1 << 20
	blockStatus   = 2
)

type hookGroup struct {
	Matcher string
	Hooks   []hook
	pattern *regexp.Regexp
}

type hook struct {
	Type, Command string
	Timeout       float64
}

func parseHooks(text string, warn func(string)) (map[Event][]hookGroup, error) {
	var file struct{ Hooks map[Event][]hookGroup }
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	if file.Hooks == nil {
		return nil, errors.New(`it has no "hooks"`)
	}
	names := regexp.MustCompile(`^[\w|-]+$`)
	for event, groups := range file.Hooks {
		if !slices.Contains([]Event{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, Stop}, event) {
			warn(fmt.Sprintf("hooks for %s never run here", event))
		}
		for i := range groups {
			g := &groups[i]
			if g.Matcher == "*" || event == UserPromptSubmit || event == Stop {
				g.Matcher = ""
			} else if names.MatchString(g.Matcher) {
				g.Matcher = "^(" + g.Matcher + ")$"
			}
			var err error
			if g.pattern, err = regexp.Compile(g.Matcher); err != nil {
				return nil, err
			}
			g.Hooks = slices.DeleteFunc(g.Hooks, func(h hook) bool {
				if h.Type != "command" {
					warn(fmt.Sprintf("a hook of type %q is left out", h.Type))
				}
				return h.Type != "command"
			})
		}
	}
	return file.Hooks, nil
}

// Input is what a hook reads on stdin.
type Input struct {
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Mode       string `json:"permission_mode"`
	Event      Event  `json:"hook_event_name"`

	Source       string          `json:"source,omitempty"`
	Prompt       string          `json:"prompt,omitempty"`
	Tool         string          `json:"tool_name,omitempty"`
	CallID       string          `json:"tool_use_id,omitempty"`
	ToolInput    json.RawMessage `json:"tool_input,omitempty"`
	ToolResponse json.RawMessage `json:"tool_response,omitempty"`
	StopActive   *bool           `json:"stop_hook_active,omitempty"`
	LastMessage  string          `json:"last_assistant_message,omitempty"`
}

// Verdict is what the hooks of an event say, taken together.
type Verdict struct {
	Context []string
	// Block and Ask are a hook's reason for refusing, and for wanting the person's yes.
	Block, Ask string
	ToolInput  json.RawMessage
}

// Hooks runs the hooks of a turn, one after another.
type Hooks struct {
	Plugins []*Plugin
	Env     []string
	Tether  pipeline.Tether
	Warn    func(string)
}

// Run runs the hooks that match. Its error ends the turn.
func (h *Hooks) Run(ctx context.Context, in Input) (v Verdict, err error) {
	v.ToolInput = in.ToolInput
	subjects := []string{in.Source + in.Tool}
	if in.Tool == "sh" {
		in.Tool, subjects = "Bash", []string{"sh", "Bash"} // the name that existing hooks test for
	}
	for _, p := range h.Plugins {
		for _, g := range p.hooks[in.Event] {
			if !slices.ContainsFunc(subjects, g.pattern.MatchString) {
				continue
			}
			for _, one := range g.Hooks {
				in.ToolInput = v.ToolInput
				if err := h.run(ctx, p, one, in, &v); err != nil || v.Block != "" {
					return v, err
				}
			}
		}
	}
	return v, nil
}

func (h *Hooks) run(ctx context.Context, p *Plugin, one hook, in Input, v *Verdict) error {
	stdout, stderr := &clip.Buffer{Limit: maxHookOutput}, &clip.Buffer{Limit: 10_000}
	shell, _ := exec.LookPath("bash")
	cmd := exec.Command(cmp.Or(shell, "/bin/sh"), "-c", one.Command)
	cmd.Dir, cmd.Env = in.Dir, slices.Concat(h.Env, p.Environment(), []string{"CLAUDE_PROJECT_DIR=" + in.Dir})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(append(event.JSON(in), '\n')), stdout, stderr
	status, err := child.Run(ctx, cmd, h.Tether, time.Duration(cmp.Or(one.Timeout, hookSeconds)*float64(time.Second)))

	who, said := fmt.Sprintf("the %s hook of %s", in.Event, p.Name), strings.TrimSpace(stderr.String())
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		h.Warn(who + " failed: " + err.Error())
	case status == blockStatus && in.Event != SessionStart:
		v.Block = cmp.Or(said, "refused by "+who)
	case status != 0:
		h.Warn(fmt.Sprintf("%s exited with status %d: %s", who, status, said))
	default:
		return v.take(stdout.String(), in.Event, who, h.Warn)
	}
	return nil
}

// take reads the stdout of a hook that succeeded.
func (v *Verdict) take(stdout string, moment Event, who string, warn func(string)) error {
	out := struct {
		Continue                  bool
		StopReason, SystemMessage string
		Decision, Reason          string
		HookSpecificOutput        struct {
			AdditionalContext                            string
			PermissionDecision, PermissionDecisionReason string
			UpdatedInput                                 map[string]json.RawMessage
		}
	}{Continue: true}
	own := &out.HookSpecificOutput
	if stdout = strings.TrimSpace(stdout); strings.HasPrefix(stdout, "{") && json.Valid([]byte(stdout)) {
		if err := json.Unmarshal([]byte(stdout), &out); err != nil {
			return fmt.Errorf("%s gave an answer that cannot be read: %w", who, err)
		}
	} else if moment == SessionStart || moment == UserPromptSubmit {
		own.AdditionalContext = stdout
	}
	if out.SystemMessage != "" {
		warn(out.SystemMessage)
	}
	if own.AdditionalContext != "" {
		v.Context = append(v.Context, own.AdditionalContext)
	}
	if own.UpdatedInput != nil && moment == PreToolUse {
		v.ToolInput = event.JSON(own.UpdatedInput)
	}
	switch reason := cmp.Or(own.PermissionDecisionReason, out.Reason); {
	case !out.Continue:
		return fmt.Errorf("%s ended the turn: %s", who, cmp.Or(out.StopReason, "it gave no reason"))
	case moment == SessionStart:
	case out.Decision == "block" || own.PermissionDecision == "deny":
		v.Block = cmp.Or(reason, "refused by "+who)
	case own.PermissionDecision == "ask":
		v.Ask = cmp.Or(reason, who+" asks for your yes")
	}
	return nil
}
