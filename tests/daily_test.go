package tests

import (
	"fmt"
	"strings"
	"testing"

	"hmm/tests/internal/rig"
)

func TestDoctorExaminesTheRealCodex(t *testing.T) {
	onEachCodex(t, func(_ *testing.T, w *rig.World, version string) {
		w.Run(`hmm /doctor`).Prints("codex\tPASS\t"+version).Prints("login\tPASS").Prints("sandbox\tPASS").Prints("shell\tWARN").
			Check(!w.Exists("~/.local") && !w.Exists("~/.config") && len(w.Model.Requests()) == 0, "no change, and no model call")
		w.Run(`hmm hi && chmod o+r ~/.local/state/hmm/index.tsv && hmm /doctor --json`).Prints(`"check":"state","status":"WARN"`)
		w.Write("~/.codex/config.toml", strings.Replace(w.Read("~/.codex/config.toml"), `model_provider = "scripted"`, "", 1))
		w.Try(`hmm /doctor`).Exits(1).Prints("login\tFAIL\tnot logged in\tcodex login\n")
		w.Try(`PATH=` + build.Bin + ` hmm /doctor`).Exits(1).Prints("codex\tFAIL\tnot on PATH\tnpm install")
	})
}

func TestHistoryAndUsageCountRealTurns(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	w.Try(`hmm one; hmm -m other '[[run true]] [[cut 9]]'; hmm --new two`)
	w.Run(`hmm /history`).Prints("\tnow\t\t1\t1010\ttwo\n").Prints("\tnow\t\t2\t2020\tone\n")
	w.Run(`hmm /usage`).Prints("all\tgpt-5.5\t2\t2000\t200\t20\nall\tother\t1\t1000\t100\t10\n")
	w.Run(`hmm /history resume "$(hmm /history | tail -1 | cut -f1)" && hmm three`).Check(remembers(w, "[[run true]]"), "the first thread")
}

func TestDeletingAsksFirst(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Run(`for i in $(seq 22); do hmm --new "question $i, which is long enough to be clipped"; done`)
	w.Try(`hmm /history clear`).Exits(1).Says("--yes")
	term := w.Terminal(60, 40)
	term.Run("hmm /history")
	term.Await("question 22, which…\n")
	term.Await("and 2 more")
	term.Enter("hmm /history clear")
	term.Await("Delete 22 conversations? [y/N]")
	term.Press("Enter")
	term.Await("nothing was deleted")
	term.Enter("clear; hmm /history clear")
	term.Until("the question", func(screen string) bool { return strings.HasSuffix(screen, "[y/N]\n") })
	term.Enter("y")
	term.Await("Codex keeps its own copy")
	w.Run(`hmm /history`).Omits("question")
}

func TestAFullDiskCostsAWarningAndNoEarlierTurn(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Run(`hmm first`)
	// A limit on file size fails a write half-way, as a full disk does.
	w.Run(`(trap '' XFSZ; ulimit -f 1; FAKE_CODEX= hmm second) | cat`).Prints("done").Says("not being saved")
	w.Run(`hmm third && hmm /history show`).Prints("? first\n\n> shell").Prints("? third\n\n> shell")
}

func TestSetupAsksBeforeItEditsAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Write("~/.bashrc", "alias l=ls")
	w.Write("~/.config/hmm/config.toml", "# Mine.\nmodel = 'old' # the best\nquiet = true")
	w.Try(`hmm --setup`).Exits(1).Says("no terminal")
	term := w.Terminal(120, 60)
	reply := func(question, typed string) {
		term.Until(question, func(screen string) bool { return strings.HasSuffix(screen, question+"\n") })
		term.Enter(typed)
	}
	for _, consent := range []string{"", "y"} {
		term.Enter("hmm --setup")
		reply("[codex]:", "")
		reply("]:", `it's "New"`)
		reply("[y/N]", consent)
		term.AwaitPrompt()
		if edited := w.Read("~/.bashrc") != "alias l=ls"; edited != (consent == "y") {
			t.Fatalf("after %q, .bashrc is %q", consent, w.Read("~/.bashrc"))
		}
	}
	term.Enter("hmm --setup")
	reply("[codex]:", "nonsense")
	term.Await("is not one of")
	reply("[codex]:", "")
	reply(`[it's "New"]:`, "")
	term.Await("loads the shell integration already")
	if rc, config := w.Read("~/.bashrc"), w.Read("~/.config/hmm/config.toml"); rc != "alias l=ls\neval \"$(hmm --init bash)\"\n" ||
		config != "# Mine.\nmodel = \"it's \\\"New\\\"\" # the best\nquiet = true" {
		t.Errorf("got .bashrc %q and config %q", rc, config)
	}
}

func TestSlashCodexOpensTheThread(t *testing.T) {
	onEachCodex(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Try(`hmm /codex`).Exits(1).Says("no active thread")
		// The interface would start a server of its own, which outlives the test.
		w.Write("~/.codex/config.toml", w.Read("~/.codex/config.toml")+"features.daemon_auto_start = false\nprojects.'"+w.Work+"'.trust_level = 'trusted'\n")
		w.Write("answer", "a memorable answer")
		w.Run(`hmm '[[file ` + w.Path("answer") + `]]'`)
		term := w.Terminal(100, 40)
		term.Enter("hmm --session test /codex")
		term.Until("the thread", func(screen string) bool {
			if strings.Contains(screen, "Use existing model") { // an advertisement
				term.Press("Down", "Enter")
			}
			return strings.Contains(screen, "a memorable answer")
		})
	})
}

func TestCompletionsWorkInEachShell(t *testing.T) {
	t.Parallel()
	dir := rig.Root() + "/completions"
	for shell, load := range map[string][]string{
		"bash": {"bash --norc", "source " + dir + "/hmm.bash"},
		"zsh":  {"zsh -f", "mkdir f; cp " + dir + "/hmm.zsh f/_hmm; fpath+=($PWD/f); autoload compinit; compinit -u -D"},
		"fish": {"fish --no-config", "set fish_autosuggestion_enabled 0; source " + dir + "/hmm.fish"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			rig.Need(t, shell)
			w := build.Faked(t)
			w.Write("~/.ssh/config", "Include more/*\nHost *.corp\n")
			w.Write("~/.ssh/more/a", "Host storage\n")
			w.Write("question.md", "")
			id := w.Run(`hmm -q hi >/dev/null; hmm --show`).Stdout[:13]
			term := w.Terminal(100, 40, strings.Fields(load[0])...)
			term.Enter(load[1] + "; touch loaded")
			w.Eventually("the completions", func() bool { return w.Exists("loaded") })
			for i, c := range [][2]string{
				{"--no-spi", "--no-spinner"}, {"--color al", "--color always"}, {"-q /hist", "-q /history"}, {"/history sh", "/history show"},
				{"/history resume 0", "/history resume " + id}, {"--host me@st", "--host me@storage"}, {"-f quest", "-f question.md"},
			} {
				term.Type(fmt.Sprintf("hmm -m %d %s\t", i, c[0]))
				term.Await(fmt.Sprintf("hmm -m %d %s", i, c[1]))
				term.Press("C-u")
			}
		})
	}
}
