package tests

import (
	"strings"
	"testing"

	"hmm/tests/internal/rig"
)

const addPatched = `[[patch *** Begin Patch\n*** Add File: patched\n+x\n*** End Patch]]`

// tries runs a turn whose model tries to create each file, and checks which exist afterwards.
func tries(w *rig.World, hmm string, allowed, denied []string) rig.Result {
	w.T.Helper()
	script := hmm + " '"
	for _, name := range append(allowed, denied...) {
		script += "[[run touch " + w.Path(name) + "]]"
	}
	r := w.Run(script + "[[run echo alive]]'")
	r.Check(strings.Contains(lastOutput(w), "alive"), "commands to run at all")
	for _, name := range allowed {
		r.Check(w.Exists(name), name+" to be written")
	}
	for _, name := range denied {
		r.Check(!w.Exists(name), name+" not to be written")
	}
	return r
}

func files(names ...string) []string { return names }

func TestSandboxOfAPlainTurnHolds(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		tries(w, "hmm", nil, files("a", "../tmp/a")).Says("blocked: touch " + w.Path("a") + "\n")
		w.Run(`hmm '`+addPatched+`'`).Says("blocked: add patched").Says("--write").Check(!w.Exists("patched"), "no patch")
		w.Run(`hmm '[[call exec_command {"cmd":"touch up","sandbox_permissions":"require_escalated","justification":"x"}]]'`).
			Check(!w.Exists("up"), "no escalation")

		tries(w, "hmm --write", files("b"), files("../b"))
		tries(w, "hmm", nil, files("c"))
		tries(w, "hmm --danger", files("../d"), nil).Says("warning: --danger")
		tries(w, "hmm", nil, files("e", "../e"))
		w.Run(`hmm --write '`+addPatched+`'`).Prints("> file: add "+w.Path("patched")).Check(w.Exists("patched"), "the patch")
	})
}

func TestSandboxBeatsCodexConfigAndProfile(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, version string) {
		config := w.Read("~/.codex/config.toml") + "sandbox_mode = 'danger-full-access'\napproval_policy = 'on-request'\n" +
			"sandbox_workspace_write = { writable_roots = ['" + w.Dir + "'] }\n"
		if version == rig.NewCodex {
			config += "approvals_reviewer = 'auto_review'\n"
			w.Write("~/.codex/open.config.toml", "sandbox_mode = 'danger-full-access'\n")
		} else {
			config += "profiles.open = { sandbox_mode = 'danger-full-access', approval_policy = 'on-failure' }\n"
		}
		w.Write("~/.codex/config.toml", config)
		for _, rules := range []string{"", `prefix_rule(pattern=["touch"], decision="allow")`} {
			w.Write("~/.codex/rules/default.rules", rules)
			tries(w, "hmm", nil, files("a"))
			tries(w, "hmm -p open", nil, files("b"))
			tries(w, "hmm -p open --write", files("c"), files("../c"))
			tries(w, "cd ~ && hmm -p open --write", files("~/d"), files("../d"))
		}
	})
}

func TestSandboxBeatsAllowRulesAndKeepsForbiddenOnes(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, version string) {
		const forbid = `prefix_rule(pattern = ["cat"], decision = "forbidden") # no reading` + "\n"
		w.Write("secret", "classified")
		w.Write("~/.codex/rules/default.rules", forbid)
		w.Run(`hmm '[[run cat secret]]'`).Says("blocked: cat secret").Omits("--write").Check(!remembers(w, "classified"), "the rule to hold")

		w.Write("~/.codex/rules/default.rules", forbid+`prefix_rule(pattern=["touch"])`)
		tries(w, "hmm", nil, files("a"))
		tries(w, "hmm --danger", files("b"), nil)
		tries(w, "hmm", nil, files("c"))
		tries(w, "hmm --write", files("d"), files("../d"))
		if r := w.Run(`hmm '[[run cat secret]]'`); version == rig.NewCodex {
			r.Check(!remembers(w, "classified"), "the rule to hold beside an allow rule")
		} else {
			r.Says("the forbidden ones too")
		}
	})
}

func TestSandboxBeatsTheRulesOfATrustedProject(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Run(`git init -q && mkdir deep`)
		w.Write(".codex/rules/project.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
		w.Write(".codex/config.toml", `sandbox_mode = "danger-full-access"`)
		w.Write("~/.codex/config.toml", w.Read("~/.codex/config.toml")+"projects.'"+w.Work+"'.trust_level = 'trusted'\n")
		tries(w, "cd deep && hmm", nil, files("a"))
	})
}

func TestSandboxGrantsLastOneTurn(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Run(`mkdir "../it's" ../extra && hmm first`)
		tries(w, `hmm --write --add-dir ../extra --add-dir "../it's"`, files("../extra/a"), files("../a"))
		tries(w, "hmm --write", files("b"), files("../extra/b"))

		reach := `'[[run curl -s -o /dev/null -w "got %{http_code}" ` + w.Model.URL + `]]'`
		for _, c := range [][2]string{{"--write -c sandbox_workspace_write.network_access=true", "got 404"}, {"--write", "got 000"}, {"", "got 000"}} {
			w.Run("hmm "+c[0]+" "+reach).Check(strings.Contains(lastOutput(w), c[1]), c[1])
		}
	})
}

func TestSandboxKeepsHmmsOwnFilesFromAWriteTurnAtHome(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		tries(w, "cd ~ && hmm --write --add-dir ../work", files("~/a", "~/.config/other", "~/.local/other", "b"),
			files("~/.config/hmm/config.toml", "~/.local/state/hmm/x", "~/.codex/x", "../c"))
		w.Run(`cd ~ && hmm --write '[[run mv .config c; mv .local l; mv .local/state .local/s; true]]'`).
			Check(!w.Exists("~/c") && !w.Exists("~/l") && !w.Exists("~/.local/s"), "the folders above them to stay")
		tries(w, "cd ~ && hmm", nil, files("~/d"))
	})
}

func TestSandboxDenialsInCodeModeAreReported(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	w.Run(`hmm -m gpt-5.6-luna '[[js await tools.exec_command({cmd:"echo fine"}); text(await tools.exec_command({cmd:"touch a"}))]]'`).
		Prints("echo fine").Says("blocked: ").Says("blocked: touch a\n  touch: cannot touch").Says("--write").Check(!w.Exists("a"), "no file")
}
