package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The limits of what is judged.
const (
	MaxBytes      = 64 << 10 // the length of a command
	MaxStatements = 2000     // its commands, pipes and lists, counted together
	MaxDepth      = 64       // brackets, substitutions and compound commands inside each other
	MaxWrappers   = 16       // programs that run each other, as in sudo env sh -c
)

var (
	errLong     = fmt.Errorf("the command is longer than %d KiB", MaxBytes>>10)
	errMany     = fmt.Errorf("the command has more than %d statements", MaxStatements)
	errDeep     = fmt.Errorf("the command is nested more than %d deep", MaxDepth)
	errWrappers = fmt.Errorf("the command has more than %d programs that run each other", MaxWrappers)
	errNUL      = errors.New("the command holds a NUL byte")
)

// Parse reports why a command does not parse in a dialect, which is "bash",
// "zsh" or "sh", or which limit it is past.
func Parse(command, dialect string) error {
	var lang syntax.LangVariant
	switch dialect {
	case "bash":
		lang = syntax.LangBash
	case "zsh":
		lang = syntax.LangZsh
	case "sh":
		lang = syntax.LangPOSIX
	default:
		return fmt.Errorf("unknown dialect %q: use bash, zsh or sh", dialect)
	}
	_, err := parse(command, lang)
	return err
}

// Bash returns the tree of a command, or nil if it does not parse within the limits.
func Bash(command string) *syntax.File {
	if file, err := parse(command, syntax.LangBash); err == nil {
		return file
	}
	return nil
}

// parseAny parses a command whose dialect is not known. With an error it still
// returns the statements before it, which a shell would run.
func parseAny(command string) (*syntax.File, error) {
	file, err := parse(command, syntax.LangBash)
	if err == nil {
		return file, nil
	}
	for _, lang := range []syntax.LangVariant{syntax.LangPOSIX, syntax.LangZsh} {
		if other, err := parse(command, lang); err == nil {
			return other, nil
		}
	}
	return file, err
}

func parse(command string, lang syntax.LangVariant) (*syntax.File, error) {
	switch {
	case len(command) > MaxBytes:
		return &syntax.File{}, errLong
	case strings.Contains(command, "\x00"):
		return &syntax.File{}, errNUL
	case bracketsTooDeep(command):
		return &syntax.File{}, errDeep
	}
	file, err := syntax.NewParser(syntax.Variant(lang)).Parse(strings.NewReader(command), "")
	if err != nil {
		return leading(command, lang), err
	}
	if err := measure(file); err != nil {
		return &syntax.File{}, err
	}
	return file, nil
}

// leading returns the statements before a syntax error.
func leading(command string, lang syntax.LangVariant) *syntax.File {
	file := &syntax.File{}
	failed := false
	for stmt, err := range syntax.NewParser(syntax.Variant(lang)).StmtsSeq(strings.NewReader(command)) {
		if failed = failed || err != nil; !failed {
			file.Stmts = append(file.Stmts, stmt)
		}
	}
	if measure(file) != nil {
		return &syntax.File{}
	}
	return file
}

// bracketsTooDeep spares the parser the densest recursion. Quoting can fool
// it, and then MaxBytes is what bounds the stack.
func bracketsTooDeep(command string) bool {
	depth := 0
	for i := range len(command) {
		switch command[i] {
		case '(', '{':
			if depth++; depth > MaxDepth {
				return true
			}
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}

func measure(file *syntax.File) (err error) {
	statements := 0
	depths := []int{0}
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depths = depths[:len(depths)-1]
			return true
		}
		depth := depths[len(depths)-1]
		switch node.(type) {
		case *syntax.Stmt:
			statements++
		case *syntax.Subshell, *syntax.Block, *syntax.IfClause, *syntax.WhileClause, *syntax.ForClause,
			*syntax.CaseClause, *syntax.FuncDecl, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ParamExp:
			depth++
		}
		switch {
		case statements > MaxStatements:
			err = errMany
		case depth > MaxDepth:
			err = errDeep
		}
		if err != nil {
			return false
		}
		depths = append(depths, depth)
		return true
	})
	return err
}

// written returns a node's own text.
func written(source string, node syntax.Node) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}
