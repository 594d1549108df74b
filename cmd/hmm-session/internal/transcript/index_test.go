package transcript

import (
	"strings"
	"testing"
	"time"

	"hmm/pipeline/event"
)

// No prompt, host or model can break a line of the index, or add one.
func FuzzIndex(f *testing.F) {
	f.Add("a\tb\nc\tF\t1", "host\r\n")
	f.Fuzz(func(t *testing.T, prompt, label string) {
		_, _ = parseEntry(prompt)
		var x indexer
		x.feed(&event.Event{Type: event.HmmTurn, Turn: &event.Turn{Prompt: prompt, Host: label}}, time.Now())
		x.feed(&event.Event{Type: event.ThreadStarted}, time.Now())
		x.feed(&event.Event{Type: event.HmmUsage, Usage: &event.Usage{Model: label}}, time.Now())
		var kinds []Kind
		for line := range strings.Lines(string(x.take("name", true))) {
			e, ok := parseEntry(line)
			if kinds = append(kinds, e.Kind); !ok || string(e.appendTo(nil)) != line {
				t.Fatalf("%q does not read back", line)
			}
		}
		if len(kinds) != 2 || kinds[0] != First || kinds[1] != Used {
			t.Fatalf("got the kinds %c", kinds)
		}
	})
}
