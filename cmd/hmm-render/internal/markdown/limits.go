package markdown

import "strings"

// Past these limits the parser would take more than linear time, or more
// memory than is reasonable. No answer comes near them, and text that does is
// printed as written.
const (
	maxSize    = 4 << 20
	maxNesting = 100  // quotes and lists within each other
	maxLinks   = 5000 // with no blank line between them
)

func tooIntricate(text string) bool {
	links := 0
	for line := range strings.Lines(text) {
		if links += strings.Count(line, "](") + strings.Count(line, "]:"); strings.TrimSpace(line) == "" {
			links = 0
		}
		if links > maxLinks || len(line) > maxNesting && nesting(line) > maxNesting {
			return true
		}
	}
	return false
}

// nesting returns how deep the quote or list item on a line can be at most.
func nesting(line string) (depth int) {
	for indent := 0; ; depth++ {
		rest := strings.TrimLeft(line, " \t")
		indent += len(line) - len(rest) + 3*strings.Count(line[:len(line)-len(rest)], "\t")
		marker := strings.TrimLeft(rest, "0123456789")
		switch {
		case strings.HasPrefix(rest, ">"):
			line = rest[1:]
		case len(marker) > 1 && strings.IndexByte("-+*.)", marker[0]) >= 0 && (marker[1] == ' ' || marker[1] == '\t'):
			line = marker[1:]
		case depth == 0:
			return 0
		default:
			return max(depth, indent/2)
		}
	}
}
