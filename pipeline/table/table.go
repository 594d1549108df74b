// Package table prints tables: aligned for a terminal, tab-separated for a pipe.
package table

import (
	"bytes"
	"cmp"
	"encoding/json"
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
	// Clip cuts a long cell short, where others are wrapped.
	Clip bool
}

// Print writes a report to out. Its cells may hold any text. On a terminal
// it is made to fit.
func Print(out *os.File, palette term.Palette, columns []Column, rows [][]string) error {
	titles, aligns := make([]string, len(columns)), make([]Align, len(columns))
	for i, c := range columns {
		titles[i], aligns[i] = c.Title, c.Align
	}
	rows = append([][]string{titles}, rows...)
	for _, row := range rows {
		for i := range row {
			row[i] = term.SafeLine(row[i])
		}
	}

	var b strings.Builder
	if term.IsTerminal(out) {
		widths := make([]int, len(columns))
		for _, row := range rows {
			for i, cell := range row {
				widths[i] = max(widths[i], term.Width(cell))
			}
		}
		width, _ := term.Size(out)
		widths = Fit(widths, width)
		var grid [][]string
		for _, row := range rows {
			cells := make([][]string, len(row))
			for i, cell := range row {
				if columns[i].Clip {
					cell = term.Truncate(cell, widths[i])
				}
				cells[i] = wrap(cell, widths[i])
			}
			grid = append(grid, Stack(cells)...)
		}
		for i, title := range grid[0] {
			grid[0][i] = palette.Paint(term.Dim, title)
		}
		b.WriteString(strings.Join(Lines(aligns, grid), "\n") + "\n")
	} else {
		for _, row := range rows {
			b.WriteString(strings.Join(row, "\t") + "\n")
		}
	}
	_, err := io.WriteString(out, b.String())
	return cli.WriteError(err)
}

// Report is Print for a list of records, or with asJSON one JSON line for each.
func Report[T any](out *os.File, palette term.Palette, asJSON bool, columns []Column, records []T, cells func(T) []string) error {
	if asJSON {
		var b bytes.Buffer
		encoder := json.NewEncoder(&b)
		encoder.SetEscapeHTML(false)
		for _, record := range records {
			if err := encoder.Encode(record); err != nil {
				return err
			}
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

// Columns returns columns by their titles. A > before a title aligns the column
// to the right, and a … after it clips it.
func Columns(titles ...string) []Column {
	columns := make([]Column, len(titles))
	for i, title := range titles {
		c := Column{Align: Left}
		if title[0] == '>' {
			title, c.Align = title[1:], Right
		}
		c.Title, c.Clip = strings.CutSuffix(title, "…")
		columns[i] = c
	}
	return columns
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
		// tablewriter resets the style of a painted cell once more, after its padding.
		lines = append(lines, strings.TrimRight(strings.TrimSuffix(line, "  \x1b[0m\n"), " \n"))
	}
	return lines
}
