package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/cmd/hmm-agent/internal/child"
	"hmm/cmd/hmm-agent/internal/sandbox"
	"hmm/pipeline/clip"
	"hmm/pipeline/event"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
)

const shellName = "sh"

// shell is what commands need. It is set up for the first, since most turns run none.
type shell struct {
	sandbox *sandbox.Sandbox
	missing error // why there is no sandbox
	lender  lender
}

func shellPath() string {
	path, _ := exec.LookPath(os.Getenv("SHELL"))
	return cmp.Or(path, "/bin/sh")
}

func (j *job) shellTool() chat.Tool {
	properties := `"command":{"type":"string"}`
	if j.Ask {
		properties += `,"outside_sandbox":{"type":"string","description":"Only if the command cannot work in the sandbox: why, for the user"}`
	}
	return chat.Tool{
		Name: shellName,
		Description: fmt.Sprintf("Run a command in a new %s, with no input, and get its status and output. It and its background jobs end within %s.",
			filepath.Base(shellPath()), j.Agent.CommandTimeout),
		Parameters: json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":["command"]}`),
	}
}

// confinement returns the sandbox for a command, or else why it needs a yes.
func (j *job) confinement(ctx context.Context, c call) (box *sandbox.Sandbox, needed string) {
	if j.Mode == turn.Danger || c.Block != "" {
		return nil, ""
	}
	if reason := strings.TrimSpace(c.argument("outside_sandbox")); reason != "" && j.Ask {
		return nil, reason
	}
	s := &j.shell
	if s.sandbox == nil && s.missing == nil {
		policy := sandbox.Policy{Dir: j.Workspace, Write: j.LocalMode() == turn.Write, AddDirs: j.AddDirs}
		for _, p := range j.hooks.Plugins {
			policy.Kept = append(policy.Kept, p.Root)
		}
		s.sandbox, s.missing = sandbox.New(ctx, policy)
	}
	if s.missing != nil {
		return nil, "no sandbox works here: " + s.missing.Error()
	}
	return s.sandbox, ""
}

func (j *job) runCommand(ctx context.Context, c call) chat.Item {
	command := c.argument("command")
	if strings.TrimSpace(command) == "" {
		return failure(`Expected the arguments {"command": "..."}.`)
	}
	argv := []string{shellPath(), "-c", command}
	it := &event.Item{ID: j.nextID(), Type: event.CommandExecution, Status: event.InProgress, Text: term.QuoteAll(argv...)}
	j.emit(event.ItemStarted, it)
	box, needed := j.confinement(ctx, c)
	defer func() {
		j.emit(event.ItemCompleted, it)
		if box != nil && it.Status == event.Failed && j.DenialAdvice() != "" && box.Denied(it.Output) {
			j.Out.Notice(event.Blocked, command+"\n"+j.DenialAdvice())
		}
	}()

	question := event.Approval{Action: "run this outside the sandbox", Subject: command}
	if box != nil {
		question.Action = "run this"
	}
	if it.Output = j.refusal(ctx, c, question, needed); it.Output != "" {
		it.Status = event.Declined
		return failure(it.Output)
	}

	output := &clip.Buffer{Limit: j.Agent.OutputLimit}
	status, err := j.execute(ctx, box, argv, output)
	it.Status, it.Output = event.Failed, j.client.Redact(output.String())
	switch {
	case errors.Is(err, child.ErrTimeout):
		status, it.Output = 124, it.Output+fmt.Sprintf("\nTimed out after %s.", j.Agent.CommandTimeout)
	case err != nil:
		it.Output += "\nThe command did not finish: " + err.Error()
		return failure(it.Output)
	case status == 0:
		it.Status = event.Completed
	}
	it.Exited, it.ExitCode = true, status
	return chat.Item{Text: fmt.Sprintf("Exit code: %d\nOutput:\n%s", status, it.Output), Failed: status != 0}
}

func (j *job) execute(ctx context.Context, box *sandbox.Sandbox, argv []string, output *clip.Buffer) (status int, err error) {
	cmd, env := exec.Command(argv[0], argv[1:]...), j.hooks.Env
	if box == nil {
		env = slices.Concat(env, j.shell.lender.offer(j.Agent.Owner(), j.client.Key))
	} else {
		var release func()
		if cmd, release, err = box.Command(argv...); err != nil {
			return 0, err
		}
		defer release()
	}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.Workspace, env, output, output
	return child.Run(ctx, cmd, j.Tether, j.Agent.CommandTimeout)
}
