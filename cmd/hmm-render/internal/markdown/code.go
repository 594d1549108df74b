package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"hmm/pipeline/term"
)

// Block is a piece of code in a text.
type Block struct{ Language, Code string }

// Code returns the contents of the code blocks of text, and whether there are any.
func Code(text string) (code string, found bool) {
	var b strings.Builder
	for _, block := range blocks(term.Safe(text), false) {
		if strings.TrimSpace(block.Code) != "" {
			b.WriteString(strings.TrimSuffix(block.Code, "\n") + "\n")
		}
	}
	return b.String(), b.Len() > 0
}

// OnlyCode returns the code of a text that has exactly one block of it, or that
// is nothing but a code span.
func OnlyCode(text string) (only Block, ok bool) {
	if all := blocks(strings.TrimRight(term.Safe(text), " \n"), true); len(all) == 1 {
		return all[0], true
	}
	return Block{}, false
}

func blocks(text string, loneSpan bool) (all []Block) {
	if tooIntricate(text) {
		return nil
	}
	source := []byte(text)
	_ = ast.Walk(markdownParser().Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, is := node.(*ast.CodeBlock); is && entering {
			language, _ := block.Language(source)
			all = append(all, Block{language, block.Value.Str(source)})
		} else if span, is := node.(*ast.CodeSpan); is && entering && loneSpan && text == "`"+span.Value.Value(source)+"`" {
			all = append(all, Block{Code: span.Value.Value(source)})
		}
		return ast.WalkContinue, nil
	})
	return all
}
