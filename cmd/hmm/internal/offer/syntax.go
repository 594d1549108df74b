package offer

import (
	"maps"
	"regexp"
	"strings"
	"sync"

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
	file := parseBash(command)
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

// parseBash returns nil for a command that does not parse within the limits.
func parseBash(command string) *syntax.File {
	if shell.Parse(command, "bash") != nil {
		return nil
	}
	file, _ := syntax.NewParser().Parse(strings.NewReader(command), "")
	return file
}

// IsOne tells a command from a script, or from a list of alternatives.
func IsOne(command string) bool {
	file := parseBash(command)
	return !strings.Contains(command, "\n") || file != nil && len(file.Stmts) == 1
}

var fishBuiltins = strings.Fields(`abbr argparse contains count fish_add_path funced funcsave functions math
	path psub random status string`)

// fishToken matches, in this order: an escape, the two kinds of string, a
// comment, a word, and any other character.
var fishToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\.|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|#[^\n]*|[^\s\\'"();&|]+|.`)
})

func separates(token string) bool { return len(token) == 1 && strings.ContainsAny(token, ";&|(\n") }

// fishAsSh turns fish's syntax into sh with the same calls in it, so that harm
// can be found there. The result is never run.
func fishAsSh(command string) string {
	var b strings.Builder
	atStart, previous := true, " "
	for _, token := range fishToken().FindAllString(command, -1) {
		starts := separates(token) || atStart && strings.TrimSpace(token) == ""
		switch {
		case token[0] == '#' && !separates(previous) && strings.TrimSpace(previous) != "":
			token = "#" + fishAsSh(token[1:]) // inside a word it starts no comment
		case token[0] == '\'':
			token = strings.NewReplacer(`\\`, `\`, `\'`, `'\''`).Replace(token)
		case token == "(" && !strings.HasSuffix(previous, "$"):
			token = "$("
		case atStart:
			switch token {
			case "and", "or", "not", "if", "else", "while", "begin":
				token, starts = ":;", true
			case "end", "for", "switch", "case", "function":
				token = ": " + token
			}
		}
		if token == ";" && strings.HasSuffix(strings.TrimRight(b.String(), " "), ";") {
			continue
		}
		b.WriteString(token)
		atStart, previous = starts, token
	}
	return b.String()
}
