package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hmm/pipeline/event"
)

// commands times the ways of asking for a command, and what hmm does with no model.
func commands(b *bench) {
	h := b.fakeHome()
	defer h.Close()
	hmm, empty := b.bin("hmm"), command{b.empty}
	// answering returns a call of hmm whose Codex answers with a command.
	answering := func(name, code string, args ...string) command {
		dir := filepath.Join(h.Dir, name)
		answer := event.Item{ID: "0", Type: event.AgentMessage, Text: "```sh\n" + code + "\n```"}
		check(os.MkdirAll(dir, 0o700))
		check(os.WriteFile(filepath.Join(dir, "stdout"),
			[]byte(event.StartedThread(name)+event.EncodeItem(event.ItemCompleted, &answer)+event.CompletedTurn(event.WireUsage{})), 0o600))
		return slices.Concat(command{"env", "FAKE_CODEX=" + dir, hmm}, args)
	}
	const line = "find . -name '*.log' -mtime +30 | xargs du -k | sort -n | tail -5"
	plain := answering("short", line, "why?")
	b.compare(h, row{"`--do`, with its check", "a plain turn", 0, 200}, answering("short", line, "--do", "--code", "why?"), plain)
	b.compare(h, row{"The same for a script of 200 lines", "20 lines", 12, 50},
		answering("long", strings.Repeat(line+"\n", 200), "--do", "--code", "why?"), answering("tenth", strings.Repeat(line+"\n", 20), "--do", "--code", "why?"))
	check(os.WriteFile(filepath.Join(h.Work, "output"), []byte(strings.Repeat("cc -c main.c: warning: unused variable\n", 25_000)), 0o600))
	b.compare(h, row{"`--fix`, with 1 MB of output", "a plain turn", 0, 100}, answering("short", line, "--fix", "--code", "--file", "output"), plain)
	if _, ok := peer("man"); ok {
		b.compare(h, row{"`/explain` of a `tar` command", "`man tar`", 0, 20},
			command{hmm, "/explain", "tar -czf a.tgz b"}, command{"env", "MANWIDTH=120", "man", "tar"})
	}
	b.compare(h, row{"Completing a flag", floor, 0, 400}, command{hmm, "/complete", "--no-"}, empty)
	b.compare(h, row{"`--show-config`", floor, 0, 400}, command{hmm, "--show-config"}, empty)
	b.compare(h, row{"`/history show` of 600 turns", floor, 0, 100}, command{hmm, "/history", "show", "short"}, empty)

	h = b.realHome()
	defer h.Close()
	b.compare(h, row{"A turn with `--ask` and the real Codex", "`codex exec`", 0, 40}, command{hmm, "--new", "--ask", "why?"}, codexExec("why?"))
	b.compare(h, row{"`/doctor`", "`codex exec`", 0, 10}, command{hmm, "/doctor"}, codexExec("why?"))
}
