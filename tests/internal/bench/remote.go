package main

import (
	"strings"
	"time"
)

func remote(b *bench) {
	h := b.realHome()
	defer h.Close()
	host := must(h.StartHost("bash"))
	defer host.Stop()
	hmm := command{b.bin("hmm"), "--new", "--host", "box"}
	b.compare(h, row{"A whole turn with ten remote commands", "ten `ssh` calls", 0.5, 5},
		append(hmm, strings.Repeat(`[[call mcp__remote/shell {"command":"uptime"}]]`, 10)), shell(strings.Repeat("ssh box uptime; ", 10)))

	after := interleave(9, func() time.Duration {
		shown, ended := onTerminal(h, append(hmm, "--no-stream", "[[say ANSWER]]"), "ANSWER")
		return ended - shown
	}, func() time.Duration {
		shown, ended := onTerminal(h, append(hmm, "[[say ANSWER]]"), "ANSWER")
		return ended - shown
	})
	report(row{what: "From a `--host` answer to the prompt, by exec", peer: "100 ms", target: 1}, after[0], 100*time.Millisecond, 0)
	report(row{what: "The same when streaming", peer: "100 ms", target: 1}, after[1], 100*time.Millisecond, 0)
}
