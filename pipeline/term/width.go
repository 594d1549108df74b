package term

import "github.com/clipperhouse/displaywidth"

var cells = displaywidth.Options{ControlSequences: true}

// Width returns the number of cells that a line takes. Styles take none.
func Width(line string) int { return cells.String(line) }

// Truncate cuts a line to at most width cells, ending it with an ellipsis.
func Truncate(line string, width int) string { return cells.TruncateString(line, width, "…") }

// Cut splits a line after at most width cells, and at least one character.
func Cut(line string, width int) (head, rest string) {
	end, used := 0, 0
	for g := cells.StringGraphemes(line); g.Next(); end += len(g.Value()) {
		if used > 0 && used+g.Width() > width {
			break
		}
		used += g.Width()
	}
	return line[:end], line[end:]
}
