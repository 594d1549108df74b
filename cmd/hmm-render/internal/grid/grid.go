// Package grid aligns tables for a terminal.
package grid

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

// gap is the number of cells between two columns.
const gap = 2

// Report returns the lines of a table of plain text, no wider than width.
func Report(columns []table.Column, rows [][]string, width int, palette term.Palette) []string {
	titles, aligns, widths := make([]string, len(columns)), make([]table.Align, len(columns)), make([]int, len(columns))
	for i, c := range columns {
		titles[i], aligns[i] = c.Title, c.Align
	}
	rows = append([][]string{titles}, rows...)
	for _, row := range rows {
		for i := range min(len(row), len(columns)) {
			row[i] = term.SafeLine(row[i])
			widths[i] = max(widths[i], term.Width(row[i]))
		}
	}
	widths = Fit(widths, width)

	var lines [][]string
	for at, row := range rows {
		cells := make([][]string, len(columns))
		for i, cell := range row[:min(len(row), len(columns))] {
			if columns[i].Clip {
				cell = term.Truncate(cell, widths[i])
			}
			cells[i] = wrap(cell, widths[i])
			for n := 0; at == 0 && n < len(cells[i]); n++ {
				cells[i][n] = palette.Paint(term.Dim, cells[i][n])
			}
		}
		lines = append(lines, Stack(cells)...)
	}
	return Lines(aligns, lines)
}

// wrap breaks plain text at spaces, or anywhere if it must.
func wrap(text string, width int) (lines []string) {
	for {
		line, rest := term.Cut(text, width)
		if rest == "" {
			return append(lines, line)
		}
		if space := strings.LastIndexByte(text[:len(line)+1], ' '); space > 0 {
			line, rest = text[:space], text[space+1:]
		}
		lines, text = append(lines, line), rest
	}
}

// Stack turns a row whose cells have several lines into rows of one line each.
func Stack(cells [][]string) (rows [][]string) {
	for i, lines := range cells {
		for at, line := range lines {
			if at == len(rows) {
				rows = append(rows, make([]string, len(cells)))
			}
			rows[at][i] = line
		}
	}
	return rows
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
	fitted, room := make([]int, len(widths)), width-gap*(len(widths)-1)
	for done, i := range order {
		fitted[i] = min(widths[i], max(2, room/(len(order)-done)))
		room -= fitted[i]
	}
	return fitted
}

// Lines aligns rows of one-line cells, which are safe and may be painted.
func Lines(aligns []table.Align, rows [][]string) []string {
	perColumn := make([]tw.Align, len(aligns))
	for i, align := range aligns {
		perColumn[i] = [...]tw.Align{table.Left: tw.AlignLeft, table.Center: tw.AlignCenter, table.Right: tw.AlignRight}[align]
	}
	var b strings.Builder
	t := tablewriter.NewTable(&b,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: perColumn}),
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
		// tablewriter resets the style of a painted cell once more, after its padding.
		lines = append(lines, strings.TrimRight(strings.TrimSuffix(line, "  \x1b[0m\n"), " \n"))
	}
	return lines
}
