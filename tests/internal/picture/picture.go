// Package picture draws what tmux captured of a terminal as an SVG image.
package picture

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"hmm/pipeline/term"
)

const cellWidth, cellHeight, margin = 8.4, 19, 16

var (
	piece  = regexp.MustCompile(`\x1b\[([0-9;]*)m|[^\x1b]+`)
	colors = []string{"#1d1f21", "#e06c75", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", "#dcdfe4"}
)

// pen is the style in force.
type pen struct {
	color     int
	bold, dim bool
}

func (p *pen) set(parameters string) {
	for code := range strings.SplitSeq(parameters, ";") {
		switch {
		case code == "0" || code == "":
			*p = pen{color: 7}
		case code == "1":
			p.bold = true
		case code == "2":
			p.dim = true
		case len(code) == 2 && code[0] == '3':
			p.color = min(int(code[1]-'0'), 7)
		}
	}
}

func (p pen) attributes() string {
	attributes := ` fill="` + colors[p.color] + `"`
	if p.bold {
		attributes += ` font-weight="bold"`
	}
	if p.dim {
		attributes += ` opacity=".55"`
	}
	return attributes
}

// SVG draws the output of `tmux capture-pane -e`.
func SVG(capture string, columns int) string {
	lines := strings.Split(strings.TrimRight(capture, "\n"), "\n")
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" xml:space="preserve" font-size="14" font-family="DejaVu Sans Mono,Menlo,monospace">`+
		"\n"+`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", float64(columns)*cellWidth+2*margin, len(lines)*cellHeight+2*margin, colors[0])
	p := pen{color: 7}
	for row, line := range lines {
		column := 0
		for _, match := range piece.FindAllStringSubmatch(line, -1) {
			if match[0][0] == '\x1b' {
				p.set(match[1])
				continue
			}
			if strings.TrimSpace(match[0]) != "" {
				fmt.Fprintf(&b, `<text x="%.1f" y="%d"%s>%s</text>`+"\n", margin+float64(column)*cellWidth, margin+14+row*cellHeight, p.attributes(), html.EscapeString(match[0]))
			}
			column += term.Width(match[0])
		}
	}
	return b.String() + "</svg>\n"
}
