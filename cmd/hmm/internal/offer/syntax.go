package offer

import (
	"maps"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hmm/pipeline/shell"
)

// Expand spells out the person's aliases in a command, as their shell will.
func (c Checker) Expand(command string) string {
	if c.Host != "" {
		return command
	}
	return expand(command, c.Shell.Aliases)
}

func expand(command string, aliases map[string]string) string {
	file := shell.Bash(command)
	if file == nil {
		return command
	}
	var b strings.Builder
	done := uint(0)
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		for _, word := range call.Args {
			value, aliased := aliases[word.Lit()]
			if !aliased || word.Pos().Offset() < done {
				break
			}
			others := maps.Clone(aliases)
			delete(others, word.Lit())
			b.WriteString(command[done:word.Pos().Offset()] + expand(value, others))
			// After an alias that ends in a space, the next word may be one too.
			if done = word.End().Offset(); !strings.HasSuffix(value, " ") {
				break
			}
		}
		return true
	})
	return b.String() + command[done:]
}

// IsOne tells a command from a script, or from a list of alternatives.
func IsOne(command string) bool {
	file := shell.Bash(command)
	return !strings.Contains(command, "\n") || file != nil && len(file.Stmts) == 1
}
