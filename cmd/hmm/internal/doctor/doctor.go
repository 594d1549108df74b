// Package doctor is `hmm /doctor`: it examines what a turn depends on, and changes nothing.
package doctor

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"hmm/cmd/hmm/internal/setup"
	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/health"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
)

const reinstall = "run install.sh again"

// Examine returns the findings. direct says that the provider is not Codex, and
// configErr is what reading the config gave.
func Examine(ctx context.Context, direct bool, configErr error) []health.Finding {
	findings := examineCodex(ctx)
	for i := range findings {
		if direct && findings[i].Verdict == health.Fail {
			findings[i].Verdict = health.Warn
		}
	}
	return append(findings, examineStages(ctx, direct), examineState(), examineConfig(configErr), examineShell(), examineSSH(ctx))
}

// examineCodex asks hmm-codex, the only stage that knows Codex.
func examineCodex(ctx context.Context) (findings []health.Finding) {
	if stage, err := pipeline.Find("hmm-codex", cli.Argv{}); err == nil {
		if output, _ := exec.CommandContext(ctx, stage.Path, "--doctor").Output(); json.Unmarshal(output, &findings) == nil {
			return findings
		}
	}
	return []health.Finding{health.Check("codex").Fail("not examined, since hmm-codex does not run", reinstall)}
}

func examineStages(ctx context.Context, direct bool) health.Finding {
	const check health.Check = "stages"
	var missing []string
	needed := false
	for i, name := range []string{"hmm-codex", "hmm-session", "hmm-render", "hmm-agent", "hmm-remote", "hmm-proc"} {
		stage, err := pipeline.Find(name, cli.Argv{})
		if err != nil {
			missing, needed = append(missing, name), needed || i < 3 || direct && name == "hmm-agent"
		} else if said, _ := exec.CommandContext(ctx, stage.Path, "--version").Output(); string(said) != name+" "+cli.Version+"\n" {
			return check.Fail(stage.Path+" is not of version "+cli.Version, reinstall)
		}
	}
	switch detail := "missing: " + strings.Join(missing, ", "); {
	case needed:
		return check.Fail(detail, reinstall)
	case missing != nil:
		return check.Warn(detail+" (optional)", reinstall)
	default:
		return check.Pass("all of version " + cli.Version)
	}
}

func examineState() health.Finding {
	const check health.Check = "state"
	const elsewhere = "set HMM_STATE_DIR to a folder that you can write"
	dir, err := state.Dir()
	if err != nil {
		return check.Fail(err.Error(), elsewhere)
	}
	existing := dir
	info, err := os.Stat(existing)
	for err != nil && existing != "/" {
		existing = filepath.Dir(existing)
		info, err = os.Stat(existing)
	}
	if err != nil || !info.IsDir() || unix.Access(existing, unix.W_OK) != nil {
		return check.Fail(dir+" cannot be written, so no thread is kept", elsewhere)
	}
	finding := check.Pass(dir)
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != 0 && !entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			finding = check.Warn("others can read "+path, "chmod -R go= "+term.Quote(dir))
			return fs.SkipAll
		}
		return nil
	})
	return finding
}

func examineConfig(err error) health.Finding {
	const check health.Check = "config"
	if err != nil {
		return check.Fail(err.Error(), "mend that, then see hmm --show-config")
	}
	return check.Pass("valid; hmm --show-config prints it")
}

func examineShell() health.Finding {
	const check health.Check = "shell"
	switch s := setup.UserShell(); {
	case s.RC == "":
		return check.Warn("no integration for "+s.Name+" (optional)", "use bash, zsh or fish")
	case !s.Integrated():
		return check.Warn("no integration in "+s.RC+" (optional)", "hmm --setup")
	default:
		return check.Pass("integration in " + s.RC)
	}
}

func examineSSH(ctx context.Context) health.Finding {
	const check health.Check = "ssh"
	said, err := exec.CommandContext(ctx, "ssh", "-V").CombinedOutput()
	if version, _, _ := strings.Cut(string(said), ","); err == nil && strings.HasPrefix(version, "OpenSSH") {
		return check.Pass(strings.TrimSpace(version))
	}
	return check.Warn("no OpenSSH client, which --host needs", "install your system's package of it")
}
