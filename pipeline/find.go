// Package pipeline finds the stages of a turn, connects them, waits for them,
// and turns their ends into one exit status.
package pipeline

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"hmm/pipeline/cli"
	"hmm/pipeline/term"
)

// Stage is one process of a pipe.
type Stage struct {
	Name, Path string
	cli.Argv
	// Files become its descriptors 3 and up. Run closes them.
	Files []*os.File
	// Exited, if set, is called when the stage has ended. Killed comes before
	// that, if it died with no chance to clean up.
	Exited, Killed func()
}

// Home returns the folder of this executable, with links resolved.
func Home() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	return filepath.Dir(self), err
}

// Find looks for a stage in HMM_LIBEXEC, beside this executable, and in
// ../libexec. It never looks in the working directory, which may be anyone's.
func Find(name string, argv cli.Argv) (Stage, error) {
	var dirs []string
	if dir := os.Getenv("HMM_LIBEXEC"); filepath.IsAbs(dir) {
		dirs = append(dirs, dir)
	}
	if home, err := Home(); err == nil {
		dirs = append(dirs, home, filepath.Join(home, "..", "libexec"))
	}
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return Stage{Name: name, Path: path, Argv: argv}, nil
		}
	}
	return Stage{}, cli.Errorf(cli.StatusMissing,
		"%s is not in %s; install hmm again, or set HMM_LIBEXEC to its folder", name, strings.Join(dirs, " or "))
}

// FindCodex looks on PATH, then where `install.sh --with-codex` puts it.
func FindCodex() (string, error) {
	if path, err := exec.LookPath("codex"); err == nil {
		return path, nil
	}
	home, _ := Home()
	return exec.LookPath(filepath.Join(home, "../lib/hmm/codex/node_modules/.bin/codex"))
}

// Command returns the stage as a shell would be told to run it: by its bare
// name if PATH leads to the same file. Keys are left to the environment.
func (s Stage) Command() string {
	var b strings.Builder
	for _, variable := range s.Env {
		name, value, _ := strings.Cut(variable, "=")
		if cli.SecretVariable(name) {
			continue
		}
		b.WriteString(name + "=" + term.Quote(value) + " ")
	}
	program := s.Path
	if onPath, err := exec.LookPath(s.Name); err == nil {
		here, _ := os.Stat(s.Path)
		there, _ := os.Stat(onPath)
		if os.SameFile(here, there) {
			program = s.Name
		}
	}
	return b.String() + term.QuoteAll(append([]string{program}, s.Args...)...)
}
