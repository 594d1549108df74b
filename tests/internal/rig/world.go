package rig

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. No test depends on being fast.
const patience = 90 * time.Second

// World is a Home for one test, with methods that fail the test.
type World struct {
	*Home
	T testing.TB
	// Patience is how long a script may run.
	Patience time.Duration
}

// Faked returns a world with the fake codex, whose folder is work/fake.
func (b Build) Faked(t testing.TB) *World {
	t.Helper()
	w := b.world(t, b.Fake)
	w.Env = append(w.Env, "FAKE_CODEX="+w.Path("fake"))
	w.Write("fake/calls", "")
	return w
}

// Real returns a world with a version of the real Codex.
func (b Build) Real(t testing.TB, version string) *World {
	t.Helper()
	dir, err := Codex(version)
	if err != nil {
		Skip(t, err)
	}
	return b.world(t, dir)
}

func (b Build) world(t testing.TB, codexDir string) *World {
	t.Helper()
	home, err := b.NewHome(codexDir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(home.Close)
	return &World{home, t, patience}
}

// Path resolves a name against the working folder, or with ~/ the home folder.
func (w *World) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.Home.Home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Work, name)
}

// Write writes a file, and the folders above it.
func (w *World) Write(name, text string) {
	w.T.Helper()
	if err := os.MkdirAll(filepath.Dir(w.Path(name)), 0o755); err != nil {
		w.T.Fatal(err)
	}
	if err := os.WriteFile(w.Path(name), []byte(text), 0o644); err != nil {
		w.T.Fatal(err)
	}
}

// Read returns a file's text, which is empty if it is missing.
func (w *World) Read(name string) string {
	text, _ := os.ReadFile(w.Path(name))
	return string(text)
}

// Exists reports whether a file is there.
func (w *World) Exists(name string) bool {
	_, err := os.Lstat(w.Path(name))
	return err == nil
}

// Result is a finished script.
type Result struct {
	t              testing.TB
	Script         string
	Stdout, Stderr string
	Status         int            // -1 after a signal
	Signal         syscall.Signal // what it died of
}

// Job is a running script.
type Job struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr bytes.Buffer
}

// Start runs a bash script, with pipefail, in a session with no terminal.
func (w *World) Start(script string) *Job {
	w.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), w.Patience)
	w.T.Cleanup(cancel)
	j := &Job{Cmd: exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", script), t: w.T}
	j.Dir, j.Env, j.Stdout, j.Stderr = w.Work, w.Env, &j.stdout, &j.stderr
	j.SysProcAttr, j.WaitDelay = &syscall.SysProcAttr{Setsid: true}, 10*time.Second
	j.Cancel = func() error { return syscall.Kill(-j.Process.Pid, syscall.SIGKILL) }
	if err := j.Start(); err != nil {
		w.T.Fatal(err)
	}
	return j
}

// Wait waits for the script, and for all that holds its output open.
func (j *Job) Wait() Result {
	_ = j.Cmd.Wait()
	r := Result{t: j.t, Script: j.Args[len(j.Args)-1], Stdout: j.stdout.String(), Stderr: j.stderr.String(), Status: j.ProcessState.ExitCode()}
	if status, ok := j.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		r.Signal = status.Signal()
	}
	return r
}

// Try runs a script, however it ends.
func (w *World) Try(script string) Result {
	w.T.Helper()
	return w.Start(script).Wait()
}

// Run runs a script that must succeed.
func (w *World) Run(script string) Result {
	w.T.Helper()
	return w.Try(script).Exits(0)
}

// Check stops the test, showing the whole result, unless ok.
func (r Result) Check(ok bool, want string) Result {
	r.t.Helper()
	if !ok {
		r.t.Fatalf("want %s\nscript: %s\nstatus: %d (signal %d)\nstdout:\n%s\nstderr:\n%s", want, r.Script, r.Status, r.Signal, r.Stdout, r.Stderr)
	}
	return r
}

// Exits checks the status.
func (r Result) Exits(status int) Result {
	r.t.Helper()
	return r.Check(r.Status == status, "status "+strconv.Itoa(status))
}

// Prints checks that stdout holds text.
func (r Result) Prints(text string) Result {
	r.t.Helper()
	return r.Check(strings.Contains(r.Stdout, text), "on stdout: "+text)
}

// Says checks that stderr holds text, once.
func (r Result) Says(text string) Result {
	r.t.Helper()
	return r.Check(strings.Count(r.Stderr, text) == 1, "once on stderr: "+text)
}

// Omits checks that neither stream holds text.
func (r Result) Omits(text string) Result {
	r.t.Helper()
	return r.Check(!strings.Contains(r.Stdout+r.Stderr, text), "nowhere: "+text)
}

// Eventually polls until ok.
func (w *World) Eventually(what string, ok func() bool) {
	w.T.Helper()
	if !Poll(ok) {
		w.T.Fatalf("gave up waiting for %s", what)
	}
}

// Poll reports whether ok comes true in time.
func Poll(ok func() bool) bool {
	for deadline := time.Now().Add(patience / 3); !ok(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Running reports whether any process has text in its command line.
func Running(text string) bool {
	all, _ := exec.Command("ps", "-A", "-ww", "-o", "args=").Output()
	return bytes.Contains(all, []byte(text))
}
