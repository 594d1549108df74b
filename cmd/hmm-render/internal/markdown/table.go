package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"

	"hmm/cmd/hmm-render/internal/grid"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

// minColumn is the narrowest that a column is wrapped to and stays readable.
const minColumn = 8

// row is the cells of one row of a table.
type row [][]span

func (w *writer) table(t *extast.Table) {
	header := t.FirstChild()
	rows := []row{w.row(header, bold)}
	if body := header.NextSibling(); body != nil {
		for r := range body.Children() {
			rows = append(rows, w.row(r, 0))
		}
	}
	natural := make([]int, len(rows[0]))
	for _, r := range rows {
		for i, cell := range r {
			cells := 0
			for _, s := range cell {
				cells += term.Width(s.text)
			}
			natural[i] = max(natural[i], cells, 1)
		}
	}
	widths := grid.Fit(natural, w.room())
	for i := range widths {
		if widths[i] < min(natural[i], minColumn) && len(rows) > 1 {
			w.records(rows[0], rows[1:])
			return
		}
	}

	lines := fold(rows[0], widths)
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = faint.paint(strings.Repeat("─", width))
	}
	lines = append(lines, rule)
	for _, r := range rows[1:] {
		lines = append(lines, fold(r, widths)...)
	}
	for _, line := range grid.Lines(alignments(header), lines) {
		w.line(line)
	}
}

func (w *writer) row(n ast.Node, s style) (r row) {
	for cell := range n.Children() {
		r = append(r, w.spans(nil, cell, s))
	}
	return r
}

func alignments(header ast.Node) (aligns []table.Align) {
	for n := range header.Children() {
		align := table.Left
		if cell, ok := n.(*extast.TableCell); ok && cell.Alignment == extast.AlignRight {
			align = table.Right
		} else if ok && cell.Alignment == extast.AlignCenter {
			align = table.Center
		}
		aligns = append(aligns, align)
	}
	return aligns
}

// fold wraps a row's cells, and returns it as rows of one line each.
func fold(r row, widths []int) [][]string {
	cells := make([][]string, len(r))
	for i, cell := range r {
		cells[i] = wrap(cell, widths[i], true)
	}
	return grid.Stack(cells)
}

// records shows a table that cannot fit as one paragraph a row.
func (w *writer) records(header row, rows []row) {
	for at, r := range rows {
		if at > 0 {
			w.blank()
		}
		for i, cell := range r {
			for _, line := range wrap(slices.Concat(header[i], []span{{": ", faint}}, cell), w.room(), true) {
				w.line(line)
			}
		}
	}
}
