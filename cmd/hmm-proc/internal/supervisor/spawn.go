package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/pipeline/cli"
	"hmm/pipeline/proc"
)

// environment applies a spec's variables to the base. Of two values for a name, exec keeps the last.
func environment(base []byte, spec api.Spec) []string {
	unset := map[string]bool{}
	env := append(strings.Split(string(base), "\x00"), "PWD="+spec.Cwd)
	for _, v := range spec.Env {
		unset[v.Name], env = v.Unset, append(env, v.Name+"="+v.Value)
	}
	return slices.DeleteFunc(env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "" || unset[name]
	})
}

// command prepares argv to lead a session of its own. The program is looked up
// in its own PATH, not the daemon's, and only now: an earlier step may have installed it.
func command(ctx context.Context, argv []string, cwd string, env []string) (*exec.Cmd, error) {
	if _, err := os.Stat(cwd + "/."); err != nil {
		return nil, fmt.Errorf("cannot enter %s: %w", cwd, cli.Reason(err))
	}
	program, err := lookPath(argv[0], cwd, env)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Args, cmd.Dir, cmd.Env, cmd.SysProcAttr = argv, cwd, env, &syscall.SysProcAttr{Setsid: true}
	return cmd, nil
}

func lookPath(program, cwd string, env []string) (string, error) {
	from := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return cwd + "/" + path
	}
	if strings.Contains(program, "/") {
		return from(program), nil
	}
	search := "/usr/local/bin:/usr/bin:/bin"
	for _, variable := range env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			search = value
		}
	}
	for _, dir := range filepath.SplitList(search) {
		if path, err := exec.LookPath(from(filepath.Join(dir, program))); dir != "" && err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not in PATH", program)
}

// start starts cmd. Its error does not name the program's folder, which is a part of PATH.
func start(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%s: %w", cmd.Args[0], cli.Reason(err))
	}
	return nil
}

// spawn starts cmd, and returns the ends from which its output is read. A
// terminal has one, which counts as stdout and also takes input.
func spawn(cmd *exec.Cmd, tty bool) (ends map[api.Stream]*os.File, err error) {
	ends = map[api.Stream]*os.File{}
	var out, errs *os.File
	if tty {
		ends[api.Stdout], out, err = openTerminal()
		cmd.Stdin, errs, cmd.SysProcAttr.Setctty = out, out, true
	} else if ends[api.Stdout], out, err = os.Pipe(); err == nil {
		ends[api.Stderr], errs, err = os.Pipe()
	}
	if err == nil {
		cmd.Stdout, cmd.Stderr = out, errs
		err = start(cmd)
	}
	_, _ = out.Close(), errs.Close()
	if err != nil {
		for _, end := range ends {
			_ = end.Close()
		}
	}
	return ends, err
}

func openTerminal() (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer blocking.Close()
	// Deadlines work only on a file that was non-blocking when Go first saw it.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, slave, err
	}
	err = errors.Join(unix.SetNonblock(fd, true), pty.Setsize(slave, &pty.Winsize{Rows: 40, Cols: 120}))
	return os.NewFile(uintptr(fd), "terminal"), slave, err
}

func exitOf(state *os.ProcessState) api.Exit {
	if state == nil {
		return api.Exit{}
	}
	status, sig := proc.Status(state)
	return api.Exit{Code: &status, Signal: unix.SignalName(sig)}
}
