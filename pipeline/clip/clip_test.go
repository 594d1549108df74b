package clip

import "testing"

func TestTheEndsAreKeptHoweverTheyAreWritten(t *testing.T) {
	for text, want := range map[string]string{"short": "short", "12345678": "12345678", "0123456789abcdefghij": "0123\n[… 12 bytes left out …]\nghij"} {
		for size := 1; size <= len(text); size++ {
			b := Buffer{Limit: 8}
			for at := 0; at < len(text); at += size {
				_, _ = b.Write([]byte(text[at:min(at+size, len(text))]))
			}
			if b.String() != want {
				t.Errorf("in writes of %d: got %q, want %q", size, b.String(), want)
			}
		}
	}
}
