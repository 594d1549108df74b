package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"hmm/pipeline/writable"
)

// Sandbox is a way of confining commands that has been seen to work here.
type Sandbox struct {
	denials []string
	dir     string
	rules   []rule
	bwrap   string // empty for Landlock
}

// New returns the sandbox, or the reason why there is none. Landlock stands in
// for bubblewrap only where nothing is writable: it can neither keep a folder
// read-only inside a writable one, nor allow chmod in one place and not in another.
func New(ctx context.Context, p Policy) (*Sandbox, error) {
	if auditArch == 0 {
		return nil, errors.New("there is no system call filter for this processor")
	}
	s := &Sandbox{denials: []string{"read-only file system", "operation not permitted"}, dir: p.Dir, rules: p.rules()}
	var err error
	if s.bwrap, err = findBubblewrap(p); err == nil {
		err = s.probe(ctx)
	}
	if err == nil || p.Write {
		return s, err
	}
	s.bwrap, s.denials = "", append(s.denials, "permission denied")
	if second := s.probe(ctx); second != nil {
		return nil, fmt.Errorf("%w; %w", err, second)
	}
	return s, nil
}

// findBubblewrap passes over one that a project, or an earlier command, could have put on PATH.
func findBubblewrap(p Policy) (string, error) {
	suspect := writable.Roots(p.Dir, p.AddDirs, true, true)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, "bwrap")); err == nil && filepath.IsAbs(dir) {
			if path = writable.Resolve(path); path == "/usr/bin/bwrap" || !writable.Within(path, suspect...) {
				return path, nil
			}
		}
	}
	return "", errors.New("bubblewrap is not installed")
}

// Command returns a confined command, and what to call once it has ended.
func (s *Sandbox) Command(argv ...string) (cmd *exec.Cmd, release func(), err error) {
	if s.bwrap == "" {
		return &exec.Cmd{Path: "/proc/self/exe", Args: append([]string{entryName}, argv...)}, func() {}, nil
	}
	args := []string{"--ro-bind", "/", "/"}
	for _, r := range s.rules {
		if r.open {
			args = append(args, "--bind", r.path, r.path)
		} else {
			args = append(args, "--ro-bind", r.path, r.path)
		}
	}
	// Root could undo the mounts with its capabilities, and write to /proc/sys without them.
	args = slices.Concat(args, []string{
		"--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc", "--unshare-all", "--cap-drop", "ALL",
		"--die-with-parent", "--seccomp", "3", "--chdir", s.dir, "--",
	}, argv)

	program, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	if err := errors.Join(binary.Write(w, binary.NativeEndian, filter(nil, false)), w.Close()); err != nil {
		return nil, nil, errors.Join(err, program.Close())
	}
	cmd = exec.Command(s.bwrap, args...)
	cmd.ExtraFiles = []*os.File{program}
	return cmd, func() { _ = program.Close() }, nil
}
