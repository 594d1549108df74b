package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"hmm/pipeline/cli"
	"hmm/pipeline/health"
	"hmm/pipeline/rollout"
	"hmm/pipeline/term"
)

var oldestTested = Version{0, 130, 0}

// Examine writes a JSON list of findings about Codex.
func Examine(ctx context.Context, out io.Writer) error {
	findings := []health.Finding{health.Check("codex").Fail("not on PATH", Install)}
	if b, err := Find(); err == nil {
		findings = []health.Finding{b.examineVersion(ctx)}
		if findings[0].Verdict != health.Fail {
			findings = append(findings, b.examineLogin(ctx), b.examineSandbox(ctx))
		}
	}
	return cli.WriteError(json.NewEncoder(out).Encode(findings))
}

func (b Binary) examineVersion(ctx context.Context) health.Finding {
	const check health.Check = "codex"
	v := b.Version(ctx, false)
	detail := fmt.Sprintf("%d.%d.%d at %s", v[0], v[1], v[2], b)
	switch {
	case v == Version{}:
		return check.Fail(string(b)+" does not run: "+term.SafeLine(b.ask(ctx, "--version")), Install)
	case !v.AtLeast(oldestTested):
		return check.Warn(detail+", older than hmm is tested with", Install)
	default:
		return check.Pass(detail)
	}
}

func (b Binary) examineLogin(ctx context.Context) health.Finding {
	const check health.Check = "login"
	var config struct {
		Provider string `toml:"model_provider"`
	}
	text, _ := os.ReadFile(filepath.Join(rollout.Home(), "config.toml"))
	_ = toml.Unmarshal(text, &config) // Codex reports a broken one below
	// What Codex says of a login can hold a part of the key.
	switch said := b.ask(ctx, "login", "status"); {
	case strings.Contains(said, "Logged in"):
		return check.Pass("logged in")
	case !strings.Contains(said, "Not logged in"):
		return check.Fail(term.SafeLine(said), "run `codex login status`, and mend what it says")
	case config.Provider != "" && config.Provider != "openai":
		return check.Pass("left to Codex's provider " + config.Provider)
	case os.Getenv("CODEX_API_KEY") != "":
		return check.Warn("only CODEX_API_KEY, which streaming does not use", "codex login")
	default:
		return check.Fail("not logged in", "codex login")
	}
}

// examineSandbox has the sandbox run a command that tries to write.
func (b Binary) examineSandbox(ctx context.Context) health.Finding {
	const check health.Check = "sandbox"
	dir, err := os.MkdirTemp("", "hmm-")
	if err != nil {
		return check.Warn("not tried: "+err.Error(), "set TMPDIR to a folder that you can write")
	}
	defer os.RemoveAll(dir)
	probe, args := filepath.Join(dir, "probe"), []string{"sandbox"}
	// Codex 0.130 wants to be told the system.
	if system := strings.Replace(runtime.GOOS, "darwin", "macos", 1); strings.Contains(b.ask(ctx, "sandbox", "--help"), "\n  "+system+" ") {
		args = append(args, system)
	}
	said := b.ask(ctx, append(args, "-c", `sandbox_mode="read-only"`, "--", "sh", "-c", `touch "$0"; echo "it" "ran"`, probe)...)
	switch _, err := os.Stat(probe); {
	case err == nil:
		return check.Fail("a read-only command could write", Install)
	case !strings.Contains(said, "it ran"):
		return check.Fail("commands cannot start: "+term.SafeLine(said), "on Linux, install bubblewrap and allow unprivileged user namespaces")
	default:
		return check.Pass("a read-only command ran, and could not write")
	}
}
