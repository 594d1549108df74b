// Package codex finds the Codex CLI and supervises it as a process.
package codex

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
)

// Install is the command that installs or updates Codex.
const Install = "npm install -g @openai/codex@latest"

// Binary is the path of a codex executable.
type Binary string

// Find returns the Codex to run.
func Find() (Binary, error) {
	path, err := pipeline.FindCodex()
	if err != nil {
		return "", cli.Errorf(cli.StatusMissing, "codex is not on PATH; install it with `%s`, or run install.sh --with-codex", Install)
	}
	return Binary(path), nil
}

// native returns the program behind npm's launcher, since starting Node takes a
// sixth of a short turn. A package with codex-package.json finds its own helpers,
// and gets nothing from the launcher that a turn needs. Any other is left to it.
func (b Binary) native() string {
	launcher, _ := filepath.EvalSymlinks(string(b))
	scope, ok := strings.CutSuffix(launcher, "/@openai/codex/bin/codex.js")
	if !ok {
		return string(b)
	}
	for _, pattern := range []string{"@openai/codex/node_modules/@openai/codex-*", "@openai/codex-*"} {
		if found, _ := fs.Glob(os.DirFS(scope), pattern+"/vendor/*/codex-package.json"); len(found) == 1 {
			if path, err := exec.LookPath(filepath.Join(scope, found[0], "../bin/codex")); err == nil {
				return path
			}
		}
	}
	return string(b)
}

// Version is a major, minor and patch number. It is zero when unknown.
type Version [3]int

// AtLeast reports whether v is other or later.
func (v Version) AtLeast(other Version) bool { return slices.Compare(v[:], other[:]) >= 0 }

// Version asks Codex once, and remembers the answer for as long as the file
// stays the same. The memory is in the state folder, which no turn can write.
func (b Binary) Version(ctx context.Context, remember bool) (v Version) {
	identity := b.identity()
	cache, _ := state.Path("codex-version")
	saved, _ := os.ReadFile(cache)
	answer, known := strings.CutPrefix(string(saved), identity)
	if !known || identity == "" {
		answer = b.ask(ctx, "--version")
	}
	_, answer, _ = strings.Cut(answer, "codex-cli ")
	if _, err := fmt.Sscanf(answer, "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return Version{}
	}
	if !known && remember && cache != "" {
		_ = state.WriteFile(cache, identity+"codex-cli "+answer) // the next turn can ask again
	}
	return v
}

// identity is empty for a file that says nothing about the Codex behind it:
// the shim of a version manager stays the same while the version changes.
func (b Binary) identity() string {
	path, err := filepath.EvalSymlinks(string(b))
	if err != nil || filepath.Base(filepath.Dir(string(b))) == "shims" || !strings.HasPrefix(filepath.Base(path), "codex") {
		return ""
	}
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return ""
	}
	// The time of the last change, since npm can give every file the same mtime.
	return fmt.Sprintf("%q %d %d %d\n", path, stat.Ino, stat.Size, stat.Ctim.Nano())
}

// LoggedOut reports whether Codex says that it has no login.
func (b Binary) LoggedOut(ctx context.Context) bool {
	return strings.Contains(b.ask(ctx, "login", "status"), "Not logged in")
}

func (b Binary) ask(ctx context.Context, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, string(b), args...)
	cmd.WaitDelay = time.Second
	output, _ := cmd.CombinedOutput() // an answer that is missing is an unknown one
	return string(output)
}
