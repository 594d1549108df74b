package term

import (
	"strings"
	"unicode"
)

// Quote returns s as one word of a POSIX shell.
func Quote(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:,@%+", r)
	}
	// An equals sign is special only in a first word, and an option is never that.
	bare := s
	if strings.HasPrefix(s, "-") {
		bare = strings.ReplaceAll(s, "=", "")
	}
	if s != "" && !strings.ContainsFunc(bare, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// QuoteAll returns words as a line of a POSIX shell.
func QuoteAll(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
