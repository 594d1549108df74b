package compose

import (
	"bufio"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzNoTypedTextIsLost(f *testing.F) {
	f.Add("one\r\ntwo\tthree\x7f")
	f.Add("a\x1b[1;5Cb\x1bOA\x1b[200~é\x1b")
	f.Fuzz(func(t *testing.T, typed string) {
		k := keyboard{input: bufio.NewReader(strings.NewReader(typed))}
		var keys strings.Builder
		for key, err := k.read(); err == nil; key, err = k.read() {
			keys.WriteString(key)
		}
		want := strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(typed)
		if utf8.ValidString(typed) && !strings.Contains(typed, "\x1b") && keys.String() != want {
			t.Fatalf("got %q", keys.String())
		}
	})
}
