package render

import (
	"io"
	"strings"

	"hmm/cmd/hmm-render/internal/grid"
	"hmm/pipeline/cli"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

// align is --table, the other half of table.Print.
func align(std cli.Streams, palette term.Palette) error {
	text, err := io.ReadAll(std.In)
	if err != nil || len(text) == 0 {
		return err
	}
	var rows [][]string
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	width, _ := term.Size(std.Out)
	lines := grid.Report(table.Columns(rows[0]...), rows[1:], width, palette)
	_, err = io.WriteString(std.Out, strings.Join(lines, "\n")+"\n")
	return cli.WriteError(err)
}
