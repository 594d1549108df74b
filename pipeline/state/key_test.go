package state

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzEscape(f *testing.F) {
	for _, seed := range []string{"deploy", "../Up", "m@nas", "100%", strings.Repeat("é", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name := Escape(text)
		if len(name) > maxName || name != strings.ToLower(name) || name != "" && (name[0] == '.' || filepath.Base(name) != name) {
			t.Fatalf("%q is no safe file name", name)
		}
		if !strings.Contains(name, "~") && Unescape(name) != text {
			t.Fatalf("%q comes back as %q", name, Unescape(name))
		}
	})
}
