package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// home stands for the home folder, whoever's it is.
const home = "/home/~"

// word is the likely value of a word. Unlike an arg it is a guess, good for
// finding harm and never for ruling it out.
type word struct {
	text     string
	glob     bool
	computed bool // some of text is the spelling of an expansion
}

// call is one run of a program, a builtin or a function.
type call struct {
	setting
	program word
	args    []word
	wraps   bool // it only serves to run other calls, which are listed too
}

func (c call) name() string { return path.Base(c.program.text) }

// setting is what a call inherits from its surroundings.
type setting struct {
	part      string   // the outermost simple command, as written
	as        []string // the programs, such as sudo or ssh, that run it with other rights
	elsewhere bool     // on another machine or in a container
	dir       string   // where a cd has led, if known
	piped     bool
	parallel  bool // in a pipe or in the background
	function  string
	wrappers  int
}

// write is a redirection of output.
type write struct {
	part      string
	target    string
	truncates bool
}

// findings is all that a command would do, as far as its text shows.
type findings struct {
	file      *syntax.File
	err       error
	calls     []call
	writes    []write
	functions map[string]string // their definitions as written
	variables map[string]word
	nested    int // bytes of the scripts inside it
	dir       string
	input     map[*syntax.CallExpr]string // what a call is fed, where that is spelled out
}

func survey(command string) *findings {
	f := &findings{functions: map[string]string{}, variables: map[string]word{}, input: map[*syntax.CallExpr]string{}}
	f.file, f.err = parseAny(command)
	f.walk(command, f.file, setting{})
	return f
}

func (f *findings) walk(source string, root syntax.Node, in setting) {
	part := func(node syntax.Node) string { return cmp.Or(in.part, written(source, node)) }
	syntax.Walk(root, func(node syntax.Node) bool {
		inner := in
		switch node := node.(type) {
		case *syntax.Stmt:
			if node.Background && !in.parallel {
				inner.parallel = true
				f.walk(source, node, inner)
				return false
			}
			for _, d := range node.Redirs {
				f.redirect(source, node, d, part(d))
			}
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
				f.pipe(source, node, in)
				return false
			}
		case *syntax.Subshell:
			f.subshell(source, node.Stmts, in)
			return false
		case *syntax.CmdSubst:
			f.subshell(source, node.Stmts, in)
			return false
		case *syntax.FuncDecl:
			if node.Name != nil {
				inner.function, inner.parallel = node.Name.Value, false
				f.functions[inner.function] = part(node)
				f.walk(source, node.Body, inner)
				return false
			}
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				f.variables[node.Name.Value] = f.word(source, node.Value)
			}
		case *syntax.WordIter:
			if delete(f.variables, node.Name.Value); len(node.Items) == 1 {
				f.variables[node.Name.Value] = f.word(source, node.Items[0])
			}
		case *syntax.CallExpr:
			inner.part = part(node)
			f.call(f.words(source, node.Args), f.input[node], inner)
		}
		return true
	})
}

func (f *findings) subshell(source string, stmts []*syntax.Stmt, in setting) {
	dir := f.dir
	for _, stmt := range stmts {
		f.walk(source, stmt, in)
	}
	f.dir = dir
}

func (f *findings) pipe(source string, pipe *syntax.BinaryCmd, in setting) {
	in.parallel = true
	f.walk(source, pipe.X, in)
	from, _ := pipe.X.Cmd.(*syntax.CallExpr)
	to, _ := pipe.Y.Cmd.(*syntax.CallExpr)
	if from != nil && to != nil && len(from.Args) > 0 && from.Args[0].Lit() == "echo" {
		f.input[to] = join(f.words(source, from.Args[1:]))
	}
	in.piped = true
	f.walk(source, pipe.Y, in)
}

func (f *findings) redirect(source string, stmt *syntax.Stmt, d *syntax.Redirect, part string) {
	target := f.word(source, d.Word)
	to, _ := stmt.Cmd.(*syntax.CallExpr)
	switch d.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if d.Hdoc != nil {
			f.input[to] = f.value(source, pieces(d.Hdoc.Parts, true)).text
		}
	case syntax.WordHdoc:
		f.input[to] = target.text
	case syntax.RdrIn, syntax.DplIn:
	default:
		if d.Op == syntax.DplOut && only(target.text, digits+"-") || strings.HasPrefix(target.text, ">(") {
			return
		}
		appends := strings.Contains(d.Op.String(), ">>") || d.Op == syntax.RdrInOut
		f.writes = append(f.writes, write{part, resolve(f.dir, target.text), !appends})
	}
}

func (f *findings) words(source string, ws []*syntax.Word) []word {
	var out []word
	for _, w := range ws {
		value := f.word(source, w)
		before, rest, _ := strings.Cut(value.text, "{")
		choices, after, _ := strings.Cut(rest, "}")
		if !hasBraces(bare(pieces(w.Parts, false))) || strings.Count(choices, ",") > MaxDepth {
			out = append(out, value)
			continue
		}
		for choice := range strings.SplitSeq(choices, ",") {
			out = append(out, word{before + choice + after, value.glob, value.computed})
		}
	}
	return out
}

func (f *findings) word(source string, w *syntax.Word) word {
	ps := pieces(w.Parts, false)
	switch tilde := cutTilde(ps); tilde {
	case "":
	case "~", "~/":
		ps[0].text = home + tilde[1:] + ps[0].text
	default:
		ps[0].text = "/home/" + tilde[1:] + ps[0].text
	}
	return f.value(source, ps)
}

func (f *findings) value(source string, ps []piece) word {
	// Variables that double each other would otherwise grow without bound.
	const longestVariable = 256
	w := word{glob: hasGlob(bare(ps))}
	var text strings.Builder
	for _, p := range ps {
		known := word{text: p.text}
		if p.expansion != nil {
			known = word{text: written(source, p.expansion), computed: true}
		}
		switch e := p.expansion.(type) {
		case *syntax.SglQuoted:
			known = word{text: e.Value}
		case *syntax.ParamExp:
			if e.Param == nil || e.Length || e.Repl != nil || e.Slice != nil {
				break
			}
			if set, ok := f.variables[e.Param.Value]; ok && len(set.text) <= longestVariable {
				known = set
			} else if e.Param.Value == "HOME" {
				known = word{text: home}
			} else if e.Param.Value == "PWD" && f.dir != "" {
				known = word{text: f.dir}
			}
		}
		text.WriteString(known.text)
		w.glob, w.computed = w.glob || known.glob, w.computed || known.computed
	}
	w.text = text.String()
	return w
}

// resolve cleans a path, and makes it absolute if the directory is known.
func resolve(dir, name string) string {
	if name == "" {
		return ""
	}
	if path.IsAbs(name) || name[0] == '$' || name[0] == '`' {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

func (f *findings) changeDir(args []word) {
	const longestPath = 4096
	args = slices.DeleteFunc(slices.Clone(args), isOption)
	if len(args) == 0 {
		f.dir = home
	} else if f.dir = resolve(f.dir, args[0].text); args[0].text == "-" || len(f.dir) > longestPath {
		f.dir = ""
	}
}

func isOption(w word) bool { return len(w.text) > 1 && w.text[0] == '-' }

func join(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}
