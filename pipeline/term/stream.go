// Package term knows what a stream can show, and makes text safe to show on it.
//
// The output policy of every stage: answers and tool lines go to stdout, and
// all else to stderr. Each stream decides on colour for itself. Text that hmm
// did not write goes through Safe first, whether or not a terminal is there,
// since a file gets printed sooner or later.
package term

import (
	"os"
	"strconv"

	"golang.org/x/term"
)

// ColorMode is the value of --color.
type ColorMode string

// The colour modes.
const (
	Auto   ColorMode = "auto"
	Always ColorMode = "always"
	Never  ColorMode = "never"
)

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Animated reports whether f is a terminal on which the cursor can be moved.
func Animated(f *os.File) bool { return IsTerminal(f) && os.Getenv("TERM") != "dumb" }

// Palette returns the painter for f under this mode.
func (m ColorMode) Palette(f *os.File) Palette {
	return Palette(m == Always || m == Auto && Animated(f) && os.Getenv("NO_COLOR") == "")
}

// Size returns the columns and rows of the terminal f. Anything else has as
// many columns as COLUMNS says. Zero means no limit.
func Size(f *os.File) (columns, rows int) {
	if columns, rows, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
		return columns, rows
	}
	columns, _ = strconv.Atoi(os.Getenv("COLUMNS"))
	return max(columns, 0), 0
}

// Style is the parameter list of an SGR sequence.
type Style string

// The styles are the terminal's own sixteen colours, so they follow its theme.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Dim       Style = "2"
	Italic    Style = "3"
	Underline Style = "4"
	Struck    Style = "9"
	Red       Style = "31"
	Green     Style = "32"
	Yellow    Style = "33"
	Blue      Style = "34"
	Magenta   Style = "35"
	Cyan      Style = "36"
)

// With returns both styles at once.
func (s Style) With(other Style) Style {
	if s == Plain || other == Plain {
		return s + other
	}
	return s + ";" + other
}

// Palette says whether a stream takes colour.
type Palette bool

// Paint returns text in a style, or as it is where colour is off.
func (p Palette) Paint(s Style, text string) string {
	if !bool(p) || s == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}
