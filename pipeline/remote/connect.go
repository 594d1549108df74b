// Package remote is the ssh connection of a --host turn, and the form in which
// a remote command's result travels.
package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"hmm/pipeline/cli"
)

// Started is the line that the remote sh prints first. What comes before it is
// the chatter of a login shell's start-up files.
const Started = "hmm-remote-started"

// connectLimit covers jump hosts and a slow login, which ssh's own timeout does not.
const connectLimit = 30 * time.Second

// Shell returns the ssh that starts sh on host through a control socket. The
// login shell sees only `exec sh`, so whichever it is, it reads no command.
func Shell(ctx context.Context, host, socket string, master bool) *exec.Cmd {
	args := []string{"-T", "-S", strings.ReplaceAll(socket, "%", "%%")}
	role := "ControlMaster=no"
	if master {
		role = "ControlMaster=yes"
	}
	for _, option := range []string{
		role, "ControlPersist=no", "BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=15",
		"RemoteCommand=none", "ClearAllForwardings=yes", "PermitLocalCommand=no",
	} {
		args = append(args, "-o", option)
	}
	cmd := exec.CommandContext(ctx, "ssh", append(args, "--", host, "exec sh")...)
	// BatchMode does not reach the ssh of a jump host. With no terminal, that cannot prompt either.
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never"), &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Connection is one login that all the commands of a turn share.
type Connection struct {
	Socket string
	cmd    *exec.Cmd
	cancel context.CancelFunc
}

// Connect logs in to host. The connection lasts as long as the sh that it runs
// has our end of its stdin, so it does not outlive this process.
func Connect(ctx context.Context, host string) (*Connection, error) {
	dir, err := os.MkdirTemp("", "hmm-")
	if err != nil {
		return nil, fmt.Errorf("--host needs a temporary folder: %w", err)
	}
	life, cancel := context.WithCancel(ctx)
	c := &Connection{Socket: filepath.Join(dir, "s"), cancel: cancel}
	c.cmd = Shell(life, host, c.Socket, true)
	var said strings.Builder
	c.cmd.Stderr = &said
	stdin, inErr := c.cmd.StdinPipe()
	stdout, outErr := c.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, c.cmd.Start()); err != nil {
		c.Close()
		return nil, cli.Errorf(cli.StatusMissing, "--host needs OpenSSH's client: %w", err)
	}

	limit := time.AfterFunc(connectLimit, cancel)
	_, _ = io.WriteString(stdin, "echo; echo "+Started+"\n") // an ssh that has failed says why
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if lines.Text() == Started && limit.Stop() {
			return c, nil
		}
	}
	c.Close()
	reason := strings.TrimSpace(said.String())
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case !limit.Stop():
		reason = "no answer in " + connectLimit.String()
	case reason == "":
		reason = "it does not run sh for this user"
	}
	return nil, fmt.Errorf("cannot log in to %s: %s\n`ssh %[1]s` must work with no question asked", host, reason)
}

// Close logs out.
func (c *Connection) Close() {
	c.cancel()
	_ = c.cmd.Wait()
	_ = os.RemoveAll(filepath.Dir(c.Socket))
}
