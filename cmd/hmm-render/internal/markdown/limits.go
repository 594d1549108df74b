package markdown

import "strings"

// maxNesting is how many quotes and lists may open on one line.
const maxNesting = 32

// tooIntricate reports whether text would take the parser more than linear
// time. No answer is like that, and one that is gets printed as written.
func tooIntricate(text string) bool {
	for line := range strings.Lines(text) {
		markers := line[:len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789"))]
		if len(markers) > maxNesting && strings.Count(markers, ">")+len(strings.Fields(markers)) > maxNesting && strings.TrimSpace(line[len(markers):]) != "" {
			return true
		}
	}
	return false
}
