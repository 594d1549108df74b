package child

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzOutput holds that the size of the writes makes no difference, and that what fits is kept whole.
func FuzzOutput(f *testing.F) {
	f.Add("short", uint8(5), uint8(0))
	f.Add(strings.Repeat("é long", 50), uint8(7), uint8(2))
	f.Fuzz(func(t *testing.T, text string, limit, step uint8) {
		o := Output{Limit: int(limit)}
		for piece := range slices.Chunk([]byte(text), int(step)+1) {
			_, _ = o.Write(piece)
		}
		got, fits := o.String(), len(text) <= o.Limit
		if got != Cut(text, o.Limit) || !utf8.ValidString(got) || fits && got != strings.ToValidUTF8(text, "\ufffd") || !fits && !strings.Contains(got, "left out") {
			t.Errorf("got %q", got)
		}
	})
}
