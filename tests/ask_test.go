package tests

import (
	"strings"
	"testing"

	"hmm/tests/internal/rig"
)

const question = "[N]o or [s]top:"

func escalate(command string) string {
	return `[[call exec_command {"cmd":"` + command + `","sandbox_permissions":"require_escalated","justification":"I need it."}]]`
}

// answer waits for the nth question on the screen, and answers it.
func answer(term *rig.Terminal, n int, reply string) (screen string) {
	screen = term.Until("a question", func(screen string) bool { return strings.Count(screen, question) == n })
	term.Enter(reply)
	return screen
}

func TestAskGrantsOneActionAtATime(t *testing.T) {
	onEachCodex(t, func(t *testing.T, w *rig.World, version string) {
		if version == rig.NewCodex {
			w.Write("~/.codex/config.toml", w.Read("~/.codex/config.toml")+"approvals_reviewer = 'auto_review'\n")
		}
		w.Write("prompt", "[[pace 300 0]]"+escalate("touch early")+escalate("mkdir yes")+escalate("mkdir yes/again")+addPatched+
			"[[run touch plain]]"+escalate("touch stopped")+escalate("touch later"))
		term := w.Terminal(100, 60)
		term.Enter("echo data | hmm --ask -f prompt | cat; echo status ${PIPESTATUS[1]}")
		term.Enter("y") // typed ahead
		answer(term, 1, "")
		answer(term, 2, "y")
		answer(term, 3, "no")
		answer(term, 4, "yes")
		answer(term, 5, "s")
		screen := term.Await("status 1")
		for _, want := range []string{"  # I need it.\n  /bin/bash -lc 'mkdir yes'\n", "*** add " + w.Path("patched") + "\n  +x\n", "stopped at your request"} {
			if !strings.Contains(screen, want) {
				t.Errorf("want %q on the screen:\n%s", want, screen)
			}
		}
		if made := w.Run(`find . -mindepth 1 | sort; ls ~/.codex/rules 2>/dev/null || true`).Stdout; made != "./patched\n./prompt\n./yes\n" {
			t.Errorf("want only what got a yes, and no saved rule; got:\n%s", made)
		}
		if term.Run("hmm again") != 0 || !remembers(w, "mkdir yes") {
			t.Errorf("want the same thread:\n%s", term.Screen())
		}
	})
}

func TestAskWithNobodyToAskIsNo(t *testing.T) {
	onEachCodex(t, func(_ *testing.T, w *rig.World, version string) {
		w.Write("prompt", escalate("touch ../a")+"[[run touch b]]")
		w.Run(`echo y | hmm --ask -f prompt`).Says("no terminal").Check(!w.Exists("../a") && !w.Exists("b"), "no file")
		w.Run(`hmm-codex --ask --write -f prompt | hmm-render`).Says("needs your yes").Check(!w.Exists("../a") && w.Exists("b"), "only the workspace")
		w.Run(`hmm-session save nonsense; hmm --ask hi`).Says("no longer resume")
		w.Try(`hmm --ask -p work hi`).Exits(2).Says("--profile")

		w.Write("~/.codex/rules/default.rules", `prefix_rule(pattern=["touch"])`)
		r := w.Try(`hmm --ask '[[run touch c]]` + escalate("touch c") + `'`)
		if r.Check(!w.Exists("c"), "no way out by a rule"); version == rig.OldCodex {
			r.Exits(1).Says("--ask cannot work")
		}
	})
}
