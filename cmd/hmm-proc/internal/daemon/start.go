package daemon

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"hmm/pipeline/cli"
	"hmm/pipeline/state"
)

// Verb is the first argument with which hmm-proc starts itself.
const Verb = "daemon"

const (
	detachStage = "detach"
	serveStage  = "serve"
)

// Run is `hmm-proc daemon STAGE DIR`. The first stage starts the second and
// exits, so that the daemon is nobody's descendant: hmm ends a turn's whole tree.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	if len(args) != 2 || args[0] != detachStage && args[0] != serveStage {
		return cli.Errorf(cli.StatusFailed, "the daemon starts by itself when it is needed; try `hmm-proc up`")
	}
	if args[0] == serveStage {
		return serve(ctx, args[1])
	}
	// The caller's shell may have left open a pipe or a lock, which would be held for good.
	inherited, _ := os.ReadDir("/dev/fd")
	for _, entry := range inherited {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	cmd, err := stage(serveStage, args[1])
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = std.Out, std.Err
	return cmd.Start()
}

func stage(name, dir string) (*exec.Cmd, error) {
	self, err := os.Executable()
	cmd := exec.Command(self, Verb, name, dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, err
}

// start returns a connection to a daemon, which it starts unless another client was first.
func start(ctx context.Context, dir string) (*connection, error) {
	err := state.MakeDir(dir)
	if err == nil {
		err = os.Chmod(dir, 0o700)
	}
	if err != nil {
		return nil, unwritable(dir, err)
	}
	lock, err := acquire(ctx, filepath.Join(dir, "start.lock"))
	if err != nil {
		return nil, fmt.Errorf("cannot start the daemon: %w", err)
	}
	defer lock.Close()
	if c, err := connect(ctx, dir); c != nil || err != nil {
		return c, err
	}
	cmd, err := stage(detachStage, dir)
	if err != nil {
		return nil, err
	}
	said, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("cannot start the daemon: %w %s", err, said)
	}
	if c, err := connect(ctx, dir); c != nil || err != nil {
		return c, err
	}
	return nil, fmt.Errorf("the daemon did not start: %s", bytes.TrimSpace(said))
}
