// Package table prints reports: tab-separated in a pipe, or as JSON Lines. For a
// terminal it has hmm-render align them, so that only one stage of a turn pays
// for starting tablewriter.
package table

import (
	"bytes"
	"os"
	"os/exec"
	"strings"

	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/term"
)

// Align is where a cell's text sits in its column.
type Align int

// The alignments.
const (
	Left Align = iota
	Center
	Right
)

// Column is the heading and alignment of a column.
type Column struct {
	Title string
	Align Align
	// Clip cuts a long cell short, where others are wrapped.
	Clip bool
}

// spec is the inverse of Columns.
func (c Column) spec() string {
	if c.Align == Right {
		c.Title = ">" + c.Title
	}
	if c.Clip {
		c.Title += "…"
	}
	return c.Title
}

// Print writes a report to out. Its cells may hold any text. On a terminal
// it is made to fit.
func Print(out *os.File, palette term.Palette, columns []Column, rows [][]string) error {
	var renderer pipeline.Stage
	if term.IsTerminal(out) {
		renderer, _ = pipeline.Find("hmm-render", cli.Argv{}) // without it, tabs will do
	}
	titles := make([]string, len(columns))
	for i, c := range columns {
		if titles[i] = c.Title; renderer.Path != "" {
			titles[i] = c.spec()
		}
	}
	var b bytes.Buffer
	for _, row := range append([][]string{titles}, rows...) {
		for i, cell := range row {
			if i > 0 {
				b.WriteByte('\t')
			}
			b.WriteString(term.SafeLine(cell))
		}
		b.WriteByte('\n')
	}
	if renderer.Path == "" {
		_, err := b.WriteTo(out)
		return cli.WriteError(err)
	}
	color := term.Never
	if palette {
		color = term.Always
	}
	cmd := exec.Command(renderer.Path, "--table", "--color="+string(color))
	cmd.Stdin, cmd.Stdout = &b, out
	return cli.WriteError(cmd.Run())
}

// Report is Print for a list of records, or with asJSON one JSON line for each.
func Report[T any](out *os.File, palette term.Palette, asJSON bool, columns []Column, records []T, cells func(T) []string) error {
	if asJSON {
		var b bytes.Buffer
		for _, record := range records {
			line, err := JSONLine(record)
			if err != nil {
				return err
			}
			b.WriteString(line)
		}
		_, err := b.WriteTo(out)
		return cli.WriteError(err)
	}
	rows := make([][]string, len(records))
	for i, record := range records {
		rows[i] = cells(record)
	}
	return Print(out, palette, columns, rows)
}

// JSONLine returns a record as one line that is safe on a terminal, and still decodes to the same text.
func JSONLine[T any](record T) (string, error) {
	data, err := event.Marshal(record)
	// Safe spells all else that JSON leaves bare as \uXXXX.
	return term.Safe(strings.ReplaceAll(string(data), "\x7f", `\u007f`)) + "\n", err
}

// Columns returns columns by their titles. A > before a title aligns the column
// to the right, and a … after it clips it.
func Columns(titles ...string) []Column {
	columns := make([]Column, len(titles))
	for i, title := range titles {
		c := Column{Align: Left}
		if rest, ok := strings.CutPrefix(title, ">"); ok {
			title, c.Align = rest, Right
		}
		c.Title, c.Clip = strings.CutSuffix(title, "…")
		columns[i] = c
	}
	return columns
}
