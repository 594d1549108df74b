package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"hmm/pipeline/term"
)

// OnlyCode returns the code of a text that has exactly one block of it, or that
// is nothing but a code span.
func OnlyCode(text string) (language, code string, ok bool) {
	source := []byte(strings.TrimRight(term.Safe(text), " \n"))
	if tooIntricate(string(source)) {
		return "", "", false
	}
	found := 0
	_ = ast.Walk(markdownParser().Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, is := node.(*ast.CodeBlock); is && entering {
			language, _ = block.Language(source)
			code, found = block.Value.Str(source), found+1
		} else if span, is := node.(*ast.CodeSpan); is && entering && string(source) == "`"+span.Value.Value(source)+"`" {
			code, found = span.Value.Value(source), found+1
		}
		return ast.WalkContinue, nil
	})
	return language, code, found == 1
}
