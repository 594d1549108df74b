// Package rig sets up what the tests and benchmarks run: hmm's executables, the
// real Codex, a home folder of their own, and a terminal.
package rig

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/gofrs/flock"
)

// The versions of Codex that hmm is tested with.
const (
	NewCodex = "0.177.4"
	OldCodex = "0.130.0"
)

// Root returns the top of the source tree.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "../../..")
}

// Cache returns the folder for downloads and scratch files. It is not under
// /tmp, which Codex treats as writable and will not keep its helpers in.
func Cache() string {
	base, _ := os.UserCacheDir()
	return cmp.Or(os.Getenv("HMM_TEST_CACHE"), filepath.Join(base, "hmm-tests"))
}

// Scratch makes a folder in the cache.
func Scratch() (string, error) {
	if err := os.MkdirAll(Cache(), 0o755); err != nil {
		return "", err
	}
	return os.MkdirTemp(Cache(), "run.")
}

// Build is a folder of freshly built executables.
type Build struct {
	Dir  string
	Bin  string // hmm and its stages
	Fake string // a codex that is not the real one
}

// NewBuild builds everything as install.sh does, or with the race detector if
// this program has it.
func NewBuild() (Build, error) {
	dir, err := Scratch()
	if err != nil {
		return Build{}, err
	}
	b := Build{dir, filepath.Join(dir, "bin"), filepath.Join(dir, "fake")}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if err := GoBuild(b.Bin+"/", "./cmd/...", race); err != nil {
		return b, err
	}
	return b, GoBuild(filepath.Join(b.Fake, "codex"), "./tests/internal/fakecodex", false)
}

// GoBuild builds packages of this module.
func GoBuild(output, packages string, race bool) error {
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", output, packages)
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if race {
		cmd.Args, cmd.Env = []string{"go", "build", "-race", "-o", output, packages}, nil
	}
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build %s: %w\n%s", packages, err, said)
	}
	return nil
}

// Codex returns the folder of the real codex, which it installs from npm on first use.
func Codex(version string) (string, error) {
	prefix := filepath.Join(Cache(), "codex-"+version)
	bin, done := filepath.Join(prefix, "node_modules/.bin"), filepath.Join(prefix, "installed")
	if err := os.MkdirAll(prefix, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(prefix + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(done); err == nil {
		return bin, nil
	}
	if said, err := exec.Command("npm", "install", "--silent", "--prefix", prefix, "@openai/codex@"+version).CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm cannot install Codex %s: %w\n%s", version, err, said)
	}
	return bin, os.WriteFile(done, nil, 0o644)
}

// Skip skips a test for want of a tool. In CI that is a failure.
func Skip(t testing.TB, why error) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("cannot run in CI: %v", why)
	}
	t.Skipf("SKIPPED: %v", why)
}

// Need skips a test unless the programs are on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Skip(t, err)
		}
	}
}
