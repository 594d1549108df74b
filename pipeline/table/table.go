// Package table prints tables: aligned for a terminal, tab-separated for a pipe.
package table

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"hmm/pipeline/cli"
	"hmm/pipeline/term"
)

// Gap is the number of cells between two columns.
const Gap = 2

// Align is where a cell's text sits in its column.
type Align = tw.Align

// The alignments.
const (
	Left   = tw.AlignLeft
	Center = tw.AlignCenter
	Right  = tw.AlignRight
)

// Column is the heading and alignment of a column.
type Column struct {
	Title string
	Align Align
}

// Print writes a report to out. Its cells may hold any text. On a terminal,
// cells are cut short where the table would be too wide.
func Print(out *os.File, palette term.Palette, columns []Column, rows [][]string) error {
	titles, aligns := make([]string, len(columns)), make([]Align, len(columns))
	for i, c := range columns {
		titles[i], aligns[i] = c.Title, c.Align
	}
	rows = append([][]string{titles}, rows...)
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i := range row {
			row[i] = term.SafeLine(row[i])
			widths[i] = max(widths[i], term.Width(row[i]))
		}
	}

	var b strings.Builder
	if term.IsTerminal(out) {
		width, _ := term.Size(out)
		widths = Fit(widths, width)
		for _, row := range rows {
			for i := range row {
				row[i] = term.Truncate(row[i], widths[i])
			}
		}
		for i := range titles {
			titles[i] = palette.Paint(term.Dim, titles[i])
		}
		b.WriteString(strings.Join(Lines(aligns, rows), "\n") + "\n")
	} else {
		for _, row := range rows {
			b.WriteString(strings.Join(row, "\t") + "\n")
		}
	}
	_, err := io.WriteString(out, b.String())
	return cli.WriteError(err)
}

// Fit narrows the widest columns until a table is no wider than width, where
// zero means no limit. A column keeps at least two cells.
func Fit(widths []int, width int) []int {
	if width == 0 {
		return widths
	}
	order := make([]int, len(widths))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(widths[a], widths[b]) })
	fitted, room := make([]int, len(widths)), width-Gap*(len(widths)-1)
	for done, i := range order {
		fitted[i] = min(widths[i], max(2, room/(len(order)-done)))
		room -= fitted[i]
	}
	return fitted
}

// Lines aligns rows of one-line cells, which are safe and may be painted.
func Lines(aligns []Align, rows [][]string) []string {
	var b strings.Builder
	t := tablewriter.NewTable(&b,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", Gap), Overwrite: true}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: aligns}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithEastAsian(tw.Off),
	)
	// Neither can fail on strings and a strings.Builder.
	_ = t.Bulk(rows)
	_ = t.Render()
	var lines []string
	for line := range strings.Lines(b.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}
