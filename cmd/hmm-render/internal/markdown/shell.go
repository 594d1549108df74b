package markdown

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hmm/pipeline/term"
)

// maxHighlight bounds the shell parser, which recurses as deep as a script nests.
const maxHighlight = 64 << 10

// highlight returns the lines of a code block. Shell gets colours if it parses.
func highlight(code, language string) []string {
	if len(code) > maxHighlight || !slices.Contains([]string{"sh", "bash", "zsh", "ksh", "shell"}, strings.ToLower(language)) {
		return strings.Split(code, "\n")
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(code), "")
	if err != nil {
		return strings.Split(code, "\n")
	}

	styles := shellStyles(file, len(code))
	var lines []string
	var line strings.Builder
	for start, end := 0, 0; end <= len(code); end++ {
		if end == len(code) || code[end] == '\n' || styles[end] != styles[start] {
			if start < end {
				line.WriteString(colors.Paint(styles[start], code[start:end]))
			}
			start = end
		}
		if end == len(code) || code[end] == '\n' {
			lines, start = append(lines, line.String()), end+1
			line.Reset()
		}
	}
	return lines
}

// shellStyles returns the style of each byte. An inner node paints over an outer one.
func shellStyles(file *syntax.File, size int) []term.Style {
	styles := make([]term.Style, size)
	paint := func(s term.Style, from syntax.Pos, length int) {
		for i := int(from.Offset()); from.IsValid() && i < min(int(from.Offset())+length, size); i++ {
			styles[i] = s
		}
	}
	whole := func(s term.Style, n syntax.Node) { paint(s, n.Pos(), int(n.End().Offset())-int(n.Pos().Offset())) }
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Comment:
			whole(term.Dim, n)
		case *syntax.CallExpr:
			if len(n.Args) > 0 {
				whole(term.Green, n.Args[0])
			}
		case *syntax.DeclClause:
			whole(term.Green, n.Variant)
		case *syntax.SglQuoted, *syntax.DblQuoted:
			whole(term.Yellow, n)
		case *syntax.ParamExp:
			whole(term.Cyan, n)
		case *syntax.CmdSubst:
			whole(term.Plain, n)
		case *syntax.BinaryCmd:
			paint(term.Magenta, n.OpPos, len(n.Op.String()))
		case *syntax.Redirect:
			paint(term.Magenta, n.OpPos, len(n.Op.String()))
		}
		return true
	})
	return styles
}
