package tests

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"hmm/tests/internal/rig"
)

func remembers(w *rig.World, text string) bool {
	return strings.Contains(w.Model.Last().Body.Get("input").Raw, text)
}

// lastOutput returns what the model was told of its last command. The event of
// a quick command is no witness: Codex 0.130 sometimes leaves its output out.
func lastOutput(w *rig.World) string { return w.Model.Last().Body.Get("input|@reverse|0.output").Str }

func TestAConversationContinuesThroughHmmAndByHand(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Run(`hmm 'my name is Zed [[run pwd]] [[say Hi]]'`).
			Prints("-lc pwd\nok shell completed\n\nHi\n").Says("2.0k in / 20 out · 2.0k total · 0% ctx · ")
		w.Run(`hmm-codex --resume "$(hmm-session show)" 'by hand [[run true]] [[run true]]' | hmm-session | hmm-render`).Says("3.0k in / 30 out")
		r := w.Run(`echo some diff | hmm explain`).Says("1.0k in / 10 out")
		r.Check(remembers(w, "my name is Zed") && remembers(w, "by hand"), "one thread")
		r.Check(strings.Contains(w.Model.Last().Prompt(), "explain\n\n<attachment>\nsome diff\n"), "the words and the data")

		w.Run(`hmm-session log | hmm-render`).Prints("? explain\n  (with 9 bytes attached)\n").Omits("some diff").Says("3.0k in")
		w.Run(`hmm-render ~/.codex/sessions/*/*/*/*.jsonl`).Prints("? my name is Zed").Omits("hmm_instructions").Omits("environment_context").Says("3.0k in")

		w.Run(`hmm --new again`).Check(!remembers(w, "Zed"), "a fresh thread")
		before := w.Run(`find ~/.local ~/.codex/sessions -type f | sort | xargs cksum`).Stdout
		w.Run(`hmm --once aside`).Says("1.0k in").Check(!remembers(w, "again"), "no thread for --once")
		r = w.Run(`find ~/.local ~/.codex/sessions -type f | sort | xargs cksum`)
		r.Check(r.Stdout == before, "nothing stored by --once")
	})
}

func TestCodexFlagsTakeEffectOnALaterTurn(t *testing.T) {
	onEachCodexWay(t, func(t *testing.T, w *rig.World, version string) {
		var picture bytes.Buffer
		if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
			t.Fatal(err)
		}
		w.Write("a,b.png", picture.String())
		w.Write("sub/marker", "")
		w.Write("schema.json", `{"type":"object","properties":{"answer":{"type":"string"}},"additionalProperties":false}`)
		if version == rig.NewCodex {
			w.Write("~/.codex/deep.config.toml", `model_reasoning_effort = "high"`)
		} else {
			w.Write("~/.codex/config.toml", w.Read("~/.codex/config.toml")+`profiles.deep.model_reasoning_effort = "high"`)
		}
		sent := func(script, path, want string) {
			t.Helper()
			r := w.Run(script)
			got := w.Model.Last().Body.Get(path).String()
			r.Check(strings.Contains(got, want) && remembers(w, "first"), want+" in "+path+" of the same thread, not "+got)
		}
		sent(`hmm --image a,b.png first`, "input", "data:image/png")
		sent(`hmm -i a,b.png second`, "input|@reverse|0", "data:image/png")
		sent(`hmm -p deep x`, "reasoning.effort", "high")
		sent(`hmm -c model_reasoning_effort=low x`, "reasoning.effort", "low")
		sent(`hmm --output-schema schema.json x`, "text.format.schema", "answer")
		w.Write("windows.json", "\ufeff"+strings.ReplaceAll(w.Read("schema.json"), "answer", "marked")+"\r\n")
		sent(`hmm --output-schema windows.json x`, "text.format.schema", "marked")
		sent(`hmm --cd sub '[[run ls]]'`, "input|@reverse|0.output", "marker")
		sent(`cd .. && hmm '[[run ls]]'`, "input|@reverse|0.output", "work")
		sent(`hmm -m other-model x`, "model", "other-model")
		sent(`hmm --disable shell_tool --enable shell_snapshot x`, "model", "gpt-5.5")
		if tools := w.Model.Last().Body.Get("tools.#.name").Raw; strings.Contains(tools, "exec_command") {
			t.Errorf("--disable shell_tool left the tools %s", tools)
		}
	})
}

func TestALongPromptIsSentWhole(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		text := strings.Repeat("é 0123456\n", 100_000) + "end"
		w.Write("long", text)
		w.Run(`hmm --no-instructions -f long`).Check(w.Model.Last().Prompt() == text, "the whole file")
	})
}

func TestALostThreadIsReplaced(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		old := w.Run(`hmm first >/dev/null && rm -r ~/.codex/sessions && hmm --show`).Stdout
		w.Run(`hmm '[[say answered]]'`).Prints("answered").Says("warning").Says("no longer resume").Says("1.0k total")
		w.Run(`hmm --show`).Omits(old)
		w.Run(`hmm-session save nonsense && hmm '[[say again]]'`).Prints("again").Says("no longer resume")
	})
}

func TestTwentyCallsAtOnceAreAllAnswered(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	r := w.Run(`for i in $(seq 20); do hmm -q "[[say answer-$i]]" & done; wait`)
	r.Check(strings.Count(r.Stdout, "answer-") == 20, "20 answers")
	r.Check(strings.Count(w.Model.Last().Body.Get("input").Raw, "[[say") == 20, "one thread with all of them")
	w.Run(`hmm -q '[[say from a]]' | hmm -q b`).Check(strings.Contains(w.Model.Last().Prompt(), "<attachment>\nfrom a"), "a's answer sent to b")
}

func TestAnHmmInsideATurnDoesNotWaitForIt(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	w.Run(`hmm --danger -v "[[run PATH='$PATH' hmm -qn inner >inner.txt]]"`).Prints("ok shell completed").Omits("waiting").
		Check(w.Read("inner.txt") == "ok\n", "the inner answer")
}

func TestFailuresNameTheCauseOnceAndTheNextStep(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, version string) {
		w.Try(`hmm '[[status 401]]'`).Exits(1).Says("401 Unauthorized").Says("codex login")
		w.Try(`hmm '[[status 429]]'`).Exits(1).Says("429").Says("wait")
		w.Try(`hmm '[[cut 99]] [[say a b c]]'`).Exits(1).Says("stream disconnected").Says("try again")
		r := w.Run(`hmm '[[cut 1]] [[say a b c]]'`).Says("Reconnecting").Omits("error")
		r.Check(r.Stdout == "a b c\n", "the answer once")
		w.Try(`hmm -c model_providers.scripted.stream_max_retries=9 '[[status 401]]'`).Exits(1).Says("not logged in").Omits("3/9")
		w.Try(`RUST_BACKTRACE=1 hmm --disable no_such_feature x`).Exits(1).Says("no_such_feature").Omits("backtrace")
		if version == rig.OldCodex {
			w.Try(`hmm --strict-config x`).Exits(2).Says("too old").Says("npm install")
		}
	})
}

func TestBeingOfflineEndsTheTurn(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Model.Close()
		w.Try(`hmm hello`).Exits(1).Says("error:").Says("check your network")
	})
}

func TestCommandsGetThePersonsOwnEnvironmentAndCodexsHelpers(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	w.Run(`hmm '[[run echo "<$GOMAXPROCS>"; rg --version]]'`).Check(strings.Contains(lastOutput(w), "<>\nripgrep"), "no GOMAXPROCS, and rg")
	w.Run(`GOMAXPROCS=3 hmm '[[run echo "<$GOMAXPROCS>"]]'`).Check(strings.Contains(lastOutput(w), "<3>"), "the person's GOMAXPROCS")
}
