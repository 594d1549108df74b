package term

import (
	"os/exec"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

func TestSafeSpellsOutWhatATerminalWouldObey(t *testing.T) {
	for text, want := range map[string]string{
		"plain\té 東京 👩‍💻\n":     "plain\té 東京 👩‍💻\n",
		"\x1b]0;title\a":        `\x1b]0;title\x07`,
		"rm -rf x\rls\r\n\x7f":  "rm -rf x\\x0dls\n\\x7f",
		"\u009b2J \u202egpj.sh": `\u009b2J \u202egpj.sh`,
		"\x9b\xff":              "\ufffd\ufffd",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzSafe(f *testing.F) {
	f.Add("a\x1b\r\n\u2066\xc2")
	f.Fuzz(func(t *testing.T, text string) {
		got := Safe(text)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
		}) {
			t.Fatalf("Safe(%q) = %q", text, got)
		}
	})
}

func TestAShellReadsQuotedWordsBack(t *testing.T) {
	words := []string{"", "a b", "it's", "$(x) `y` \\", "*", "~", "a=b", "--k=v", "#", "two\nlines", "\xff", "{a,b}"}
	got, err := exec.Command("bash", "-c", `printf '%s|' `+QuoteAll(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNumbersRoundIntoTheNextUnit(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1.0k", 45_237: "45.2k", 999_949: "999.9k", 999_999: "1.0m", 12_350_000: "12.4m"} {
		if got := Count(n); got != want {
			t.Errorf("Count(%d) = %s, want %s", n, got, want)
		}
	}
	for d, want := range map[time.Duration]string{2149 * time.Millisecond: "2.1s", 59_960 * time.Millisecond: "1m00s", 187 * time.Second: "3m07s"} {
		if got := Elapsed(d); got != want {
			t.Errorf("Elapsed(%s) = %s, want %s", d, got, want)
		}
	}
}
