package offer

import (
	"regexp"
	"strings"
	"sync"
)

var fishBuiltins = strings.Fields(`abbr argparse contains count fish_add_path funced funcsave functions math
	path psub random status string`)

// fishToken matches, in this order: an escape, the two kinds of string, a
// comment, a word, and any other character.
var fishToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\\.|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|#[^\n]*|[^\s\\'"();&|]+|.)`)
})

func separates(token string) bool { return len(token) == 1 && strings.ContainsAny(token, ";&|(\n") }

// fishAsSh turns fish's syntax into sh with the same calls in it, so that harm
// can be found there. The result is never run.
func fishAsSh(command string) string {
	var b strings.Builder
	atStart, previous := true, " "
	for rest := command; rest != ""; {
		token := "#" // inside a word it starts no comment
		if rest[0] != '#' || separates(previous) || strings.TrimSpace(previous) == "" {
			token = fishToken().FindString(rest)
		}
		rest = rest[len(token):]
		starts := separates(token) || atStart && strings.TrimSpace(token) == ""
		switch {
		case token[0] == '\'':
			token = strings.NewReplacer(`\\`, `\`, `\'`, `'\''`).Replace(token)
		case token == "(" && !strings.HasSuffix(previous, "$"):
			token = "$("
		case atStart:
			switch token {
			case "and", "or", "not", "if", "else", "while", "begin":
				token, starts = ":;", true
			case "end", "for", "switch", "case", "function":
				token = ": " + token
			}
		}
		if token == ";" && strings.HasSuffix(strings.TrimRight(b.String(), " "), ";") {
			continue
		}
		b.WriteString(token)
		atStart, previous = starts, token
	}
	return b.String()
}
