// Package markdown shows a model's Markdown on a terminal that has colour.
package markdown

import (
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"hmm/pipeline/term"
)

const (
	colors term.Palette = true
	// minRoom is the least width that text is wrapped to, however deep it is indented.
	minRoom = 12
)

// Setting the parser up is left until an answer needs it.
var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser()))
})

// Render returns the lines of text for a terminal of width cells, where zero
// means no wrapping. They are safe, and no style runs past the end of one.
func Render(text string, width int) []string {
	text = term.Safe(text)
	if len(text) > maxSize || tooIntricate(text) {
		return strings.Split(strings.TrimRight(text, "\n"), "\n")
	}
	w := writer{source: []byte(text), width: width}
	w.children(markdownParser().Parse(w.source), true)
	return w.lines
}

type writer struct {
	source []byte
	width  int
	lines  []string
	// margin starts the next line, and indent those after it. They differ by a
	// list's marker.
	margin, indent string
	quoted         bool
}

func (w *writer) line(text string) {
	w.lines = append(w.lines, w.margin+text)
	w.margin = w.indent
}

func (w *writer) blank() { w.lines = append(w.lines, strings.TrimRight(w.indent, " ")) }

// room returns the cells that are left beside the margin.
func (w *writer) room() int {
	if w.width == 0 {
		return 0
	}
	return max(w.width-term.Width(w.indent), minRoom)
}

// nest writes with a wider margin: first on the first line, rest on the others.
func (w *writer) nest(first, rest string, write func()) {
	outer := w.indent
	w.margin, w.indent = w.margin+first, outer+rest
	before := len(w.lines)
	if write(); len(w.lines) == before {
		w.line("")
	}
	w.margin, w.indent = outer, outer
}

func (w *writer) children(parent ast.Node, spaced bool) {
	first := true
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if spaced && !first {
			w.blank()
		}
		w.block(n)
		first = false
	}
}

func (w *writer) block(node ast.Node) {
	switch n := node.(type) {
	case *ast.Heading:
		w.prose(n, bold|heading)
	case *ast.CodeBlock:
		w.code(n)
	case *ast.HTMLBlock:
		w.verbatim(n.Value.Str(w.source), bold)
	case *ast.LinkReferenceDefinition:
		w.line(faint.paint("[" + n.Label.Str(w.source) + "]: " + n.Destination.Str(w.source)))
	case *ast.ThematicBreak:
		w.line(faint.paint(strings.Repeat("─", min(max(w.room(), minRoom), 40))))
	case *ast.Blockquote:
		bar, outer := faint.paint("│")+" ", w.quoted
		w.quoted = true
		w.nest(bar, bar, func() { w.children(n, true) })
		w.quoted = outer
	case *ast.List:
		w.list(n)
	case *extast.Table:
		w.table(n)
	default:
		if w.quoted {
			w.prose(n, italic)
		} else {
			w.prose(n, bold)
		}
	}
}

func (w *writer) prose(n ast.Node, base style) {
	for _, line := range wrap(w.spans(nil, n, base), w.room(), false) {
		w.line(line)
	}
}

func (w *writer) verbatim(text string, s style) {
	for line := range strings.Lines(text) {
		w.line(s.paint(strings.TrimSuffix(line, "\n")))
	}
}

func (w *writer) list(list *ast.List) {
	number := list.Start
	digits := len(strconv.Itoa(number + list.ChildCount() - 1))
	for item := list.FirstChild(); item != nil; item, number = item.NextSibling(), number+1 {
		if !list.IsTight && item != list.FirstChild() {
			w.blank()
		}
		marker := "•"
		if list.IsOrdered() {
			marker = strconv.Itoa(number)
			marker = strings.Repeat(" ", digits-len(marker)) + marker + "."
		}
		if status, ok := extension.TaskStatusOf(item); ok && status == extension.TaskStatusActive {
			marker += " [ ]"
		} else if ok {
			marker += " [x]"
		}
		w.nest(faint.paint(marker)+" ", strings.Repeat(" ", term.Width(marker)+1), func() { w.children(item, !list.IsTight) })
	}
}

// code starts at column 0 and is never wrapped, even inside a list or a quote,
// so that it copies out exactly.
func (w *writer) code(block *ast.CodeBlock) {
	if w.margin != w.indent {
		w.line("")
	}
	language, _ := block.Language(w.source)
	if code := block.Value.Str(w.source); code != "" {
		w.lines = append(w.lines, highlight(strings.TrimSuffix(code, "\n"), language)...)
	}
}
