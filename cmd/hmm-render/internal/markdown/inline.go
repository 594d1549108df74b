package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"

	"hmm/pipeline/term"
)

// style is a set of looks. An answer is bold as a whole, which sets it apart
// from the shell around it, so strong emphasis takes a colour.
type style uint8

const (
	bold style = 1 << iota
	faint
	italic
	link
	struck
	strong
	heading
	code
)

// looks is in the order of the bits. Of two colours the later one wins.
var looks = [...]term.Style{term.Bold, term.Dim, term.Italic, term.Underline, term.Struck, term.Yellow, term.Magenta, term.Cyan}

func (s style) paint(text string) string {
	var all term.Style
	for bit, look := range looks {
		if s&(1<<bit) != 0 {
			all = all.With(look)
		}
	}
	return colors.Paint(all, text)
}

// span is a run of text in one style. A line break is a span of its own.
type span struct {
	text  string
	style style
}

const lineBreak = "\n"

var flatten = strings.NewReplacer("\n", " ", "\t", " ")

// spans appends the inline content of parent.
func (w *writer) spans(to []span, parent ast.Node, s style) []span {
	// An entity such as &#27; is decoded only here, so the text is made safe again.
	add := func(text string, s style) { to = append(to, span{flatten.Replace(term.Safe(text)), s}) }
	target := func(n ast.Node, destination string) {
		label := len(to)
		if to = w.spans(to, n, s|link); len(to) == label {
			add(destination, s|link)
		} else if destination != "" && (len(to) != label+1 || to[label].text != destination) {
			add(" ("+destination+")", faint) // a link never hides where it leads
		}
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			add(n.Value.Value(w.source), s)
			// A model that breaks a line means it, as people do in a chat.
			if n.SoftLineBreak() || n.HardLineBreak() {
				to = append(to, span{text: lineBreak})
			}
		case *ast.CodeSpan:
			add(n.Value.Value(w.source), s|code)
		case *ast.RawHTML: // mostly a placeholder such as <file>
			add(n.Value.Str(w.source), s)
		case *ast.AutoLink:
			add(n.Label.Str(w.source), s|link)
		case *ast.Link:
			target(n, n.Destination.Value(w.source))
		case *ast.Image:
			target(n, n.Destination.Value(w.source))
		case *ast.Emphasis:
			to = w.spans(to, n, s|italic)
		case *ast.Strong:
			to = w.spans(to, n, s|strong)
		case *extast.Strikethrough: // the marks stay for terminals that cannot strike
			add("~~", faint)
			to = w.spans(to, n, s|struck)
			add("~~", faint)
		default:
			to = w.spans(to, n, s)
		}
	}
	return to
}
