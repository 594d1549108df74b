package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/creack/pty"

	"hmm/tests/internal/rig"
)

const floor = "an empty Go program"

func codexExec(prompt string) command {
	return command{must(rig.Codex(rig.NewCodex)) + "/codex", "exec", "--json", "--skip-git-repo-check", "--sandbox", "read-only", "-c", `approval_policy="never"`, prompt}
}

func turn(b *bench) {
	h := b.fakeHome()
	defer h.Close()
	hmm, empty := b.bin("hmm"), command{b.empty}
	b.compare(h, row{"A turn with a Codex that answers at once", floor, 8, 400}, command{hmm, "why?"}, empty)
	b.compare(h, row{"The same with `--json`", floor, 8, 400}, command{hmm, "--json", "why?"}, empty)
	b.compare(h, row{"The same as a pipe in `sh`", floor, 0, 400},
		shell(`hmm-codex --resume "$(hmm-session show)" why? | hmm-session | hmm-render`), empty)
	check(os.WriteFile(filepath.Join(h.Work, "prompt"), bytes.Repeat([]byte("a line of a long log\n"), 45_000), 0o600))
	b.compare(h, row{"The same with 950 kB attached", floor, 0, 50}, command{hmm, "-f", "prompt", "why?"}, empty)

	h = b.realHome()
	defer h.Close()
	b.compare(h, row{"A first turn with the real Codex", "`codex exec`", 1.05, 80}, command{hmm, "--new", "why?"}, codexExec("why?"))
}

func stream(b *bench) {
	h := b.realHome()
	defer h.Close()
	prompt := "[[pace 300 20]] [[say FIRST " + strings.Repeat("word ", 99) + "]]"
	var ourWhole, theirWhole []time.Duration
	first := func(c command, whole *[]time.Duration) func() time.Duration {
		return func() time.Duration {
			word, end := onTerminal(h, c, "FIRST")
			*whole = append(*whole, end)
			return word
		}
	}
	const runs = 9
	times := interleave(runs, first(command{b.bin("hmm"), "--new", prompt}, &ourWhole), first(codexExec(prompt), &theirWhole))
	report(row{what: "First word on a terminal, of 100 at 20 ms", peer: "`codex exec`", target: 0.25}, times[0], times[1], 0)
	report(row{what: "The whole of that turn", peer: "`codex exec`", target: 1.05}, median(ourWhole[1:]), median(theirWhole[1:]), 0)

	// Each word is redrawn by itself, as a slow model would have it.
	words := func(n int) command {
		text := strings.Repeat(`Some **words** in a line, with code.\n\n- and a list\n- of two\n\n`, n/14)
		return command{b.bin("hmm"), "--new", "[[pace 0 1]] [[say " + text + "]]"}
	}
	whole := func(c command) func() time.Duration {
		return func() time.Duration {
			_, end := onTerminal(h, c, "")
			return end
		}
	}
	times = interleave(1, whole(words(10_000)), whole(words(1000)))
	report(row{what: "Streaming 10,000 words at 1 ms", peer: "1,000 words", target: 10}, times[0], times[1], 0)
}

// onTerminal runs a command on a terminal, and returns when it showed text and when it ended.
func onTerminal(h *rig.Home, c command, text string) (shown, ended time.Duration) {
	cmd := prepare(h, c)
	start := time.Now()
	tty := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 100}))
	defer tty.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := tty.Read(buffer)
		if shown == 0 && bytes.Contains(buffer[:n], []byte(text)) {
			shown = time.Since(start)
		}
		if err != nil {
			check(cmd.Wait())
			return shown, time.Since(start)
		}
	}
}
