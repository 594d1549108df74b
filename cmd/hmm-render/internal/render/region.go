package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"hmm/pipeline/term"
)

// A terminal that knows these shows what is between them as one frame.
const beginFrame, endFrame = "\x1b[?2026h", "\x1b[?2026l"

// region is the rows at the foot of the terminal that can still be redrawn,
// with the cursor below them. It never grows taller than the window, so nothing
// provisional reaches the scrollback, where it could not be taken back.
type region struct {
	rows    []string
	columns int
}

// update returns the bytes that print output for good, and show the end of preview below it.
func (r *region) update(output []byte, preview []string, columns, height int) []byte {
	rows := fold(preview, columns, max(height-2, 0))
	if len(r.rows)+len(rows) == 0 || len(output) == 0 && slices.Equal(rows, r.rows) {
		return output
	}
	if columns != r.columns && columns > 0 { // the terminal has folded the old rows anew
		r.rows = slices.Repeat([]string{"\x00"}, min(len(fold(r.rows, columns, height)), height-1))
	}

	// Rows that are right already are left alone, whether they become output or stay a preview.
	old, next := r.rows, rows
	for len(old) > 0 && bytes.HasPrefix(output, []byte(old[0]+"\n")) {
		old, output = old[1:], output[len(old[0])+1:]
	}
	for len(output) == 0 && len(old) > 0 && len(next) > 0 && old[0] == next[0] {
		old, next = old[1:], next[1:]
	}

	frame := []byte(beginFrame)
	if len(old) > 0 {
		frame = fmt.Appendf(frame, "\r\x1b[%dA", len(old))
	}
	if len(output) > 0 {
		frame = append(append(frame, "\x1b[J"...), output...)
	}
	for _, row := range next {
		// At the end of a full row, erasing would take its last cell.
		if frame = append(frame, row...); term.Width(row) < columns {
			frame = append(frame, "\x1b[K"...)
		}
		frame = append(frame, '\n')
	}
	if len(output) == 0 && len(next) < len(old) {
		frame = append(frame, "\x1b[J"...)
	}
	r.rows, r.columns = rows, columns
	return append(frame, endFrame...)
}

// fold returns the last rows that lines take on the screen.
func fold(lines []string, columns, height int) (rows []string) {
	for _, line := range lines[max(len(lines)-height, 0):] {
		for line = strings.ReplaceAll(line, "\t", "    "); ; {
			row, rest := term.Cut(line, columns)
			// A style that is cut in two is ended, and begun again.
			if at := strings.LastIndex(row, "\x1b["); rest != "" && at >= 0 && !strings.HasPrefix(row[at:], "\x1b[0m") {
				row, rest = row+"\x1b[0m", row[at:at+strings.IndexByte(row[at:], 'm')+1]+rest
			}
			if rows, line = append(rows, row), rest; line == "" {
				break
			}
		}
	}
	return rows[max(len(rows)-height, 0):]
}
