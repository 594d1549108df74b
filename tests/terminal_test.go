package tests

import (
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"hmm/tests/internal/rig"
)

func TestComposeLosesNothing(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	term := w.Terminal(90, 12)
	term.Enter("hmm --no-instructions")
	term.Await("╭─ hmm compose\n│  Type or paste your prompt. Enter adds a line. Ctrl-D sends. Ctrl-C cancels.\n│\n")
	term.Type("frst")
	term.Press("Left", "Left", "Left", "i", "End", "Enter", "Enter", "Enter", "BSpace", "t", "Up", "Up", "End", "!", "Down", "Down", "End")
	long := strings.Repeat("wörd\t ", 2000)
	term.Paste("hird\n" + long + "\n" + strings.Repeat("row\n", 30))
	term.Type("unfinished")
	term.Press("C-d")
	screen := term.Await("45.2k total")

	if got, want := w.Read("fake/stdin"), "first!\n\nthird\n"+long+"\n"+strings.Repeat("row\n", 30)+"unfinished\n"; got != want {
		t.Errorf("sent %q, want %q", got, want)
	}
	if !strings.Contains(screen, "│\n│ first!\n│\n│ third\n") || !strings.Contains(screen, "│ unfinished\n╰─ send\n") || strings.Count(screen, "row") != 30 {
		t.Errorf("want the box to hold the text once:\n%s", screen)
	}
}

// modes returns the terminal's settings, and whether its cursor shows.
func modes(w *rig.World, term *rig.Terminal) string {
	term.Run("stty -g >modes")
	return w.Read("modes") + term.Tmux("display", "-p", "#{cursor_flag}")
}

func TestTheTerminalIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Write("fake/stdout", `{"type":"thread.started","thread_id":"t-1"}`+"\n")
	w.Write("fake/hang", "")
	// dash, unlike bash, does not repair the terminal after a command.
	term := w.Terminal(60, 20, "env", "PS1=$ ", "sh", "-i")
	before := modes(w, term)
	check := func(after string) {
		t.Helper()
		if screen := term.AwaitPrompt(); modes(w, term) != before || strings.Contains(screen, "thinking") {
			t.Fatalf("the terminal has changed after %s:\n%s", after, screen)
		}
	}

	term.Enter("hmm")
	term.Await("Ctrl-C cancels")
	term.Press("x", "C-c")
	term.Await("╰─ cancelled")
	check("Ctrl-C in the compose box")
	if w.Read("fake/calls") != "" {
		t.Fatal("a cancelled prompt was sent")
	}

	term.Enter("printf kept; sh -c 'for i in 1 2; do hmm hi; done; echo the loop went on' ")
	term.Await("hmmmmmm… (thinking)")
	term.Press("C-c")
	check("Ctrl-C during the spinner")
	if screen := term.Screen(); strings.Contains(screen, "\nthe loop went on") || !strings.Contains(screen, "\nkept") {
		t.Fatalf("want the loop stopped, and the line before the spinner kept:\n%s", screen)
	}

	term.Enter(`sh -c 'echo $$ >pid; exec hmm hi'`)
	term.Await("(thinking)")
	pid, _ := strconv.Atoi(strings.TrimSpace(w.Read("pid")))
	_ = syscall.Kill(stageOf(w, pid, "hmm-render"), syscall.SIGKILL)
	term.Await("hmm-render died")
	check("the renderer was killed")
}

func TestTheSpinnerFitsAndCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Write("fake/stdout", `{"type":"turn.started"}`+"\n")
	w.Write("fake/hang", "")
	term := w.Terminal(26, 10)
	term.Enter("hmm --timeout 3 hi")
	term.Await("hmmmmmm… (thinking)")
	if screen := term.Await("timed out"); !strings.HasPrefix(screen, "$ hmm --timeout 3 hi\nhmm: timed out") {
		t.Errorf("want no trace of the spinner:\n%s", screen)
	}
	term.AwaitPrompt()
	term.Tmux("pipe-pane", "cat >"+w.Path("raw"))
	term.Run("NO_COLOR=1 hmm --no-spinner --timeout 1 hi")
	w.Eventually("the output", func() bool { return strings.Contains(w.Read("raw"), "timed out") })
	if raw := w.Read("raw"); strings.Contains(raw, "thinking") || regexp.MustCompile("\x1b\\[[0-9;]+m").MatchString(raw) {
		t.Errorf("want no spinner and no colour: %q", raw)
	}
}

func TestEachTerminalHasItsOwnThread(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	one, two := w.Terminal(80, 24), w.Terminal(80, 24)
	one.Run("hmm apples")
	two.Run("hmm pears")
	one.Run("echo $(timeout 60 hmm plums | cat)")
	one.Run("hmm more")
	if !remembers(w, "apples") || !remembers(w, "plums") || remembers(w, "pears") {
		t.Errorf("want only the first terminal's turns:\n%s", one.Screen())
	}
	two.Run("hmm more")
	if !remembers(w, "pears") || remembers(w, "apples") {
		t.Errorf("want only the second terminal's turns:\n%s", two.Screen())
	}

	// The key of a closed terminal goes when the next one is made.
	two.Run("hmm-session path >key; echo $$ >pid")
	key := strings.TrimSpace(w.Read("key"))
	two.Tmux("kill-server")
	w.Eventually("the shell to be gone", func() bool { return w.Try(`kill -0 $(cat pid)`).Status != 0 })
	w.Run(`test -f `+key+` && hmm hi`).Check(!w.Exists(key), "the key to be pruned")
	if one.Run(`test -n "$(hmm-session show)"`) != 0 {
		t.Error("the key of an open terminal was pruned")
	}
}

func TestCodeCopiesOutOfANarrowTerminal(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	code := "find . " + strings.Repeat("-name 'x y' -o ", 13) + "-print\ncat <<'END'\n  indented $text\nEND\n"
	w.Write("answer", "1. Run:\n\n   ```sh\n   "+strings.ReplaceAll(code, "\n", "\n   ")+"```\n")
	term := w.Terminal(60, 24)
	term.Run("hmm '[[file " + w.Path("answer") + "]]'")
	term.Await("\n" + code)
}
