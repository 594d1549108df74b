package term

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe returns s with nothing left that a terminal would obey. Newlines and
// tabs stay, and CRLF becomes a newline. Other control characters and the
// bidirectional controls are spelled out, as \x1b or \u202e, so that nothing
// is hidden either. Invalid bytes become U+FFFD.
func Safe(s string) string {
	at := firstUnsafe(s)
	if at < 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s) + 16)
	for ; at >= 0; at = firstUnsafe(s) {
		b.WriteString(s[:at])
		r, size := utf8.DecodeRuneInString(s[at:])
		s = s[at+size:]
		switch {
		case r == '\r' && strings.HasPrefix(s, "\n"):
		case r == utf8.RuneError:
			b.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	b.WriteString(s)
	return b.String()
}

func firstUnsafe(s string) int {
	for i := 0; i < len(s); {
		if c := s[i]; c-' ' < 0x7f-' ' || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 || r <= 0x9f || 0x61c <= r && r <= 0x2069 && unicode.Is(unicode.Bidi_Control, r) {
			return i
		}
		i += size
	}
	return -1
}

// SafeLine is Safe for a place that has room for one line, such as a table
// cell: each run of white space becomes one space.
func SafeLine(s string) string {
	if s = strings.TrimSpace(Safe(s)); strings.ContainsAny(s, "\n\t") || strings.Contains(s, "  ") {
		return strings.Join(strings.Fields(s), " ")
	}
	return s
}
