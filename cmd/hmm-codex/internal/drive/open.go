package drive

import (
	"fmt"
	"os"
	"syscall"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/pipeline/turn"
)

// open becomes Codex's own interface, on the thread. The sandbox is named, or
// the thread would keep that of its last turn.
func (j *job) open() error {
	binary, err := codex.Find()
	if err != nil {
		return err
	}
	dir, err := j.AbsDir()
	if err != nil {
		return err
	}
	args := []string{string(binary), "resume", "--cd", dir}
	switch j.Mode {
	case turn.Danger:
		args = append(args, "--dangerously-bypass-approvals-and-sandbox")
	case turn.Write:
		args = append(args, "--sandbox", "workspace-write", "--ask-for-approval", "on-request")
	default:
		args = append(args, "--sandbox", "read-only", "--ask-for-approval", "on-request")
	}
	args = appendFlag(appendFlag(args, "--model", j.Model), "--profile", j.Codex.Profile)
	args = appendFlag(appendFlag(args, "--config", j.Codex.Config...), "--local-provider", j.Codex.LocalProvider)
	if j.Codex.OSS {
		args = append(args, "--oss")
	}
	return fmt.Errorf("cannot start %s: %w", binary, syscall.Exec(string(binary), append(args, j.Resume), os.Environ()))
}
