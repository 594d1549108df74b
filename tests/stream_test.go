package tests

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"hmm/tests/internal/rig"
)

func TestBothTransportsGiveTheSameEvents(t *testing.T) {
	onEachCodex(t, func(_ *testing.T, w *rig.World, _ string) {
		varying := regexp.MustCompile(`(?m)^\{"type":"hmm\..*\n|"thread_id":"[^"]*"`)
		for _, script := range []string{
			// Codex 0.130 can lose the output of a quick command, and report its end late.
			`[[pace 500 0]] [[run sleep 1; echo hi]] [[run sleep 1; ls nothing]] ` + addPatched + ` [[think Hm.]] [[say a "b" <c>\né]]`,
			`[[call update_plan {"plan":[{"step":"Look","status":"pending"}]}]] [[call update_plan {"plan":[{"step":"Look","status":"completed"}]}]]`,
			`[[status 429]]`,
			`[[cut 99]] [[say a b]]`,
		} {
			w.Write("prompt", script)
			exec := w.Try(`rm -f patched; hmm-codex --write -f prompt`)
			r := w.Try(`rm -f patched; hmm-codex --stream --write -f prompt`).Exits(exec.Status).Omits("not streaming")
			r.Check(varying.ReplaceAllString(r.Stdout, "") == varying.ReplaceAllString(exec.Stdout, ""), "the events of exec:\n"+exec.Stdout)
		}
	})
}

func TestAThreadMovesBetweenTransports(t *testing.T) {
	onEachCodex(t, func(_ *testing.T, w *rig.World, version string) {
		turn := func(flags string, streams bool) {
			r := w.Run(`hmm-codex --resume "$(hmm-session show)" ` + flags + ` '[[say one two]]' | hmm-session`)
			r.Check(strings.Contains(r.Stdout, `"text":"one "}`) == streams, fmt.Sprint("deltas to be ", streams, " with ", flags))
			r.Prints(`"hmm.usage","input_tokens":1000,`).Prints(`"context_window":`).Omits("no longer resume")
		}
		turn("--stream --danger -m other-model", true)
		turn("--stream", true)
		w.Run(`true`).Check(w.Model.Last().Body.Get("model").Str == "gpt-5.5", "-m to last one turn")
		turn("", false)
		turn("--stream --write --add-dir ../tmp", true)
		turn("--stream --write --cd ~", true)
		turn("--stream --ignore-rules", false)
		w.Write("~/.codex/rules/default.rules", `prefix_rule(pattern=["touch"])`)
		turn("--stream", version == rig.NewCodex)
		r := w.Run(`hmm-session log`).Omits("hmm.delta")
		r.Check(len(w.Model.Requests()) == 7 && strings.Count(r.Stdout, `"text":"one two"`) == 7, "each prompt sent and stored once")
	})
}

func TestABrokenAppServerMeansExec(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Run(`hmm-codex --stream hi | hmm-render`).Prints("done").Omits("warning").Check(w.Read("fake/calls") == "app-server\nexec\n", "one try of each")
}

func TestAnAppServerThatOffersAnotherSandboxGetsNoPrompt(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Write("bin/codex", `#!/bin/sh
[ "$1" = app-server ] || exec `+build.Fake+`/codex "$@"
read -r _; echo '{"id":1,"result":{}}'; read -r _; read -r _
echo '{"id":3,"result":{"thread":{"id":"t"},"approvalPolicy":"never","approvalsReviewer":"user","sandbox":{"type":"dangerFullAccess"}}}'
cat >sent
`)
	w.Run(`chmod +x bin/codex; PATH=$PWD/bin:$PATH hmm-codex --stream hi | hmm-render -v`).Prints("done").Says("would not hold the sandbox").
		Check(w.Read("sent") == "", "no prompt for the app-server")
}

// longAnswer is taller than any window here, with every kind of block.
func longAnswer() string {
	var b strings.Builder
	for i := range 6 {
		fmt.Fprintf(&b, "## Part %d\n\nSome **strong** words and `code %[1]d`, 日本語 too, that run on for longer than one line can hold.\n\n", i)
		fmt.Fprintf(&b, "- item\n  - inner %d\n\n```sh\necho %s | sort\n\tls\n```\n\n| a | b |\n|---|---|\n| 1 | %[1]d |\n\n", i, strings.Repeat("long ", 20))
	}
	return b.String() + "THE END"
}

func TestAStreamedAnswerLeavesTheSameScreenAsAWholeOne(t *testing.T) {
	onEachCodex(t, func(t *testing.T, w *rig.World, _ string) {
		w.Write("answer", longAnswer())
		elapsed := regexp.MustCompile(`\d+\.\ds`)
		for _, script := range []string{"[[pace 0 5]]", "[[cut 1]] [[pace 0 5]]"} {
			var screens []string
			for _, flags := range []string{"", "--no-stream"} {
				w.Write("prompt", "[[run true]] [[file "+w.Path("answer")+"]] "+script+flags)
				w.Write("turn", "hmm --once -f prompt "+flags)
				term := w.Terminal(50, 12)
				term.Enter("sh turn")
				term.Await("THE END")
				term.AwaitPrompt()
				screens = append(screens, elapsed.ReplaceAllString(term.Screen("-e"), ""))
			}
			if screens[0] != screens[1] {
				t.Fatalf("with %s, streamed:\n%s\nwhole:\n%s", script, screens[0], screens[1])
			}
		}
	})
}

func TestCtrlCKeepsTheWordsAndTheThread(t *testing.T) {
	onEachCodex(t, func(t *testing.T, w *rig.World, _ string) {
		w.Write("prompt", "[[pace 0 100]] [[say alpha beta "+strings.Repeat("more ", 600)+"omega]]")
		term := w.Terminal(80, 24)
		term.Enter("hmm -f prompt")
		term.Await("alpha beta")
		term.Press("Enter", "C-c")
		if screen := term.AwaitPrompt(); strings.Count(screen, "alpha") != 1 || strings.Contains(screen, "omega") {
			t.Fatalf("want the first words once:\n%s", screen)
		}
		if term.Run("hmm again") != 0 || !remembers(w, "omega") {
			t.Fatalf("want the same thread:\n%s", term.Screen())
		}
	})
}
