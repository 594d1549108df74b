package output

import (
	"regexp"
	"strings"
	"sync"
)

// sequences matches the colours, cursor moves and titles of ECMA-48: CSI, the
// control strings, and the short escapes.
var sequences = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_X][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-OQ-WYZ\\\x60-~])`)
})

// plain returns a line as it reads on a terminal, with no escape sequences and a bare newline.
func plain(text string) string {
	if strings.Contains(text, "\x1b") {
		text = sequences().ReplaceAllLiteralString(text, "")
	}
	if strings.HasSuffix(text, "\r\n") {
		return strings.TrimRight(text, "\r\n") + "\n"
	}
	return text
}

// mayMatch rules out a whole chunk at the speed of memory, where it can.
func (c chunk) mayMatch(pattern *regexp.Regexp) bool {
	prefix, _ := pattern.LiteralPrefix()
	return c.head != "" || strings.Contains(c.text, prefix) || strings.Contains(c.text, "\x1b")
}

// matches reports whether pattern has a match that ends in this entry. One that
// lies wholly in the head is old news: a prompt must not match again on its answer.
func (l line) matches(pattern *regexp.Regexp) bool {
	text := strings.TrimSuffix(plain(l.head+l.Text), "\n")
	if l.head == "" {
		return pattern.MatchString(text)
	}
	all := pattern.FindAllStringIndex(text, -1)
	return len(all) > 0 && all[len(all)-1][1] > len(plain(l.head))
}
