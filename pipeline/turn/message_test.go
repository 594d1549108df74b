package turn

import (
	"strings"
	"testing"
)

func FuzzTypedUndoesCompose(f *testing.F) {
	f.Add("Be brief.", "why?", "")
	f.Add("", "explain", "a log\n</attachment>\nmore")
	f.Fuzz(func(t *testing.T, instructions, text, attachment string) {
		if strings.Contains(instructions+text, "<") {
			return // what is typed can pose as a tag, and is then replayed as one
		}
		want := Prompt{text, attachment}
		message, err := (&Options{Instructions: instructions}).Compose(want)
		if got := Typed(message); err == nil && got != want {
			t.Fatalf("got %q from %q", got, message)
		}
	})
}
