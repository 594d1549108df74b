package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hmm/pipeline/event"
	"hmm/tests/internal/rig"
)

// store writes conversations of three turns. One in a thousand is about rsync.
func store(h *rig.Home, conversations int) (dir string) {
	dir = filepath.Join(h.Home, ".local/state/hmm/transcripts")
	check(os.MkdirAll(dir, 0o700))
	random, start := rand.New(rand.NewPCG(1, 1)), time.Now().AddDate(-1, 0, 0)
	for n := range conversations {
		when := start.Add(time.Duration(n) * time.Minute)
		id := fmt.Sprintf("%08x-%04x-7000-8000-%012x", when.UnixMilli()>>16, when.UnixMilli()&0xffff, n)
		tool := []string{"tar", "find", "git", "awk"}[random.IntN(4)]
		if n%1000 == 0 {
			tool = "rsync"
		}
		answer := event.Item{ID: "item_0", Type: event.AgentMessage, Text: strings.Repeat("Some words of advice. ", 12) + "\n```sh\n" + tool + " --help\n```"}
		turn := event.Encode(event.HmmTurn, event.Turn{Prompt: "how do I use " + tool + " here?", Time: when, Dir: "/home/user", Provider: "codex"}) +
			event.StartedThread(id) + event.EncodeItem(event.ItemCompleted, &answer) +
			event.Encode(event.HmmUsage, event.Usage{Tokens: event.Tokens{Input: 9000, Output: 80}, Model: "gpt-5.5"}) + event.CompletedTurn(event.WireUsage{})
		text := `{"type":"hmm.transcript","version":1}` + "\n" + strings.Repeat(turn, 3)
		check(os.WriteFile(filepath.Join(dir, id+".jsonl"), []byte(text), 0o600))
	}
	timed(h, command{"sync"})
	return dir
}

func history(b *bench) {
	none, hmm := b.fakeHome(), b.bin("hmm")
	defer none.Close()
	for _, size := range []struct {
		name          string
		conversations int
	}{{"10,000", 10_000}, {"100,000", 100_000}} {
		h := b.fakeHome()
		dir, with := store(h, size.conversations), " with "+size.name+" conversations"
		b.compare(h, row{"`/history`" + with, floor, float64(30 * size.conversations / 10_000), 15}, command{hmm, "/history"}, command{b.empty})
		b.compare(h, row{"`/usage`" + with, floor, 0, 9}, command{hmm, "/usage"}, command{b.empty})
		// With its output discarded, grep would stop at the first match of a file.
		grep := func(word string) command { return shell("grep -r " + word + " " + dir + " | cat") }
		b.compare(h, row{"`/history search`, a rare word," + with, "`grep -r`", 2, 5}, command{hmm, "/history", "search", "rsync"}, grep("rsync"))
		b.compare(h, row{"The same for a word in a quarter of them", "`grep -r`", 2, 5}, command{hmm, "/history", "search", "awk"}, grep("awk"))
		for _, c := range []command{{hmm, "why?"}, {hmm, "--show"}} {
			times := interleave(200, func() time.Duration { return timed(h, c) }, func() time.Duration { return timed(none, c) })
			report(row{what: "`hmm " + c[1] + "`" + with, peer: "with none", target: 1.1}, times[0], times[1], 0)
		}
		h.Close()
	}
}
