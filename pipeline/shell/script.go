package shell

import (
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// rewriter judges a parsed command and writes it out again as one list, quoted
// so that every POSIX shell reads it alike. Only what it understood is written,
// so a disagreement between the parser and a shell cannot hide anything.
type rewriter struct {
	checker *Checker
	source  string
	refusal *refusal // the first; the output is void once it is set
}

func (c *Checker) rewrite(source string, file *syntax.File) (string, *refusal) {
	r := rewriter{checker: c, source: source}
	if strings.ContainsFunc(source, func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }) {
		return "", &refusal{excerpt(source), "Shells disagree about control characters such as a carriage return: leave them out."}
	}
	// The parser continues a comment that ends in a backslash; shells do not.
	for line := range strings.Lines(source) {
		if strings.Contains(line, "#") && strings.HasSuffix(line, "\\\n") {
			return "", &refusal{strings.TrimSpace(line), "A line with a # that ends in a backslash cannot be judged: write it as one line."}
		}
	}
	if len(file.Stmts) == 0 {
		return "", &refusal{source, "There is no command to run."}
	}
	script := r.list(file.Stmts)
	return script, r.refusal
}

func (r *rewriter) refuse(node syntax.Node, reason string) string {
	if r.refusal == nil {
		r.refusal = &refusal{written(r.source, node), reason}
	}
	return ""
}

func (r *rewriter) list(stmts []*syntax.Stmt) string {
	if len(stmts) == 0 {
		return ":"
	}
	out := make([]string, len(stmts))
	for i, stmt := range stmts {
		out[i] = r.stmt(stmt)
	}
	return strings.Join(out, "; ")
}

func (r *rewriter) stmt(s *syntax.Stmt) string {
	if s.Background || s.Coprocess || s.Disown {
		return r.refuse(s, "A background job would outlive the command: drop the &.")
	}
	var out []string
	if s.Negated {
		out = append(out, "!")
	}
	if s.Cmd != nil {
		out = append(out, r.command(s.Cmd))
	}
	for _, redirect := range s.Redirs {
		out = append(out, r.redirect(redirect))
	}
	if s.Cmd == nil {
		return r.refuse(s, "A redirection needs a command: use cat to show a file.")
	}
	return strings.Join(out, " ")
}

func (r *rewriter) command(cmd syntax.Command) string {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		return r.call(cmd)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.PipeAll {
			return r.refuse(cmd, "|& is not POSIX sh: write 2>&1 | instead.")
		}
		return r.stmt(cmd.X) + " " + cmd.Op.String() + " " + r.stmt(cmd.Y)
	case *syntax.Subshell:
		return "( " + r.list(cmd.Stmts) + " )"
	case *syntax.Block:
		return "{ " + r.list(cmd.Stmts) + "; }"
	case *syntax.IfClause:
		return r.branches(cmd) + "fi"
	case *syntax.WhileClause:
		keyword := "while "
		if cmd.Until {
			keyword = "until "
		}
		return keyword + r.list(cmd.Cond) + "; do " + r.list(cmd.Do) + "; done"
	case *syntax.ForClause:
		return r.loop(cmd)
	case *syntax.DeclClause:
		return r.export(cmd)
	case *syntax.TestClause:
		return r.refuse(cmd, "[[ is not POSIX sh: use [ instead.")
	case *syntax.FuncDecl:
		return r.refuse(cmd, "A function cannot be judged: write its commands out.")
	default:
		return r.refuse(cmd, "This syntax cannot be judged: use simple commands, pipes, lists, if, for and while.")
	}
}

func (r *rewriter) branches(c *syntax.IfClause) string {
	if !c.ThenPos.IsValid() {
		return r.list(c.Then) + "; "
	}
	out := "if " + r.list(c.Cond) + "; then " + r.list(c.Then) + "; "
	switch {
	case c.Else == nil:
		return out
	case c.Else.ThenPos.IsValid():
		return out + "el" + r.branches(c.Else)
	default:
		return out + "else " + r.branches(c.Else)
	}
}

func (r *rewriter) loop(c *syntax.ForClause) string {
	over, ok := c.Loop.(*syntax.WordIter)
	if !ok || c.Select || !over.InPos.IsValid() {
		return r.refuse(c, "The only for loop that can be judged is: for name in words; do commands; done.")
	}
	if !scratchVariable(over.Name.Value) {
		return r.refuse(over.Name, "This variable could change how programs run: use a short lower-case name.")
	}
	out := []string{"for", over.Name.Value, "in"}
	for _, item := range over.Items {
		out = append(out, r.word(item).script)
	}
	return strings.Join(out, " ") + "; do " + r.list(c.Do) + "; done"
}

func (r *rewriter) export(c *syntax.DeclClause) string {
	if c.Variant.Value != "export" || len(c.Args) == 0 {
		return r.refuse(c, "Declaring variables cannot be judged: use env to list them, or name=value to set one.")
	}
	out := []string{"export"}
	for _, assign := range c.Args {
		out = append(out, r.assign(assign, false))
	}
	return strings.Join(out, " ")
}

func (r *rewriter) call(c *syntax.CallExpr) string {
	var out []string
	for _, assign := range c.Assigns {
		out = append(out, r.assign(assign, len(c.Args) == 0))
	}
	args := make([]arg, len(c.Args))
	for i, word := range c.Args {
		args[i] = r.word(word)
		out = append(out, args[i].script)
	}
	if r.refusal == nil {
		if no := r.checker.allow(args); no != nil {
			return r.refuse(c, no.reason)
		}
	}
	return strings.Join(out, " ")
}

// assign judges NAME=value. A private one is in no program's environment.
func (r *rewriter) assign(a *syntax.Assign, private bool) string {
	if a.Name == nil || a.Naked || a.Append || a.Index != nil || a.Array != nil {
		return r.refuse(a, "Only assignments of the form name=value can be judged.")
	}
	value := arg{literal: true}
	if a.Value != nil {
		value = r.word(a.Value)
	}
	name := a.Name.Value
	if private && scratchVariable(name) || value.literal && harmlessSetting(name, value.text) {
		return name + "=" + value.script
	}
	return r.refuse(a, settingRefused(name).reason)
}

func (r *rewriter) redirect(d *syntax.Redirect) string {
	switch d.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return r.refuse(d, "Here-documents and here-strings cannot be judged: pipe from printf instead.")
	case syntax.RdrAll, syntax.AppAll:
		return r.refuse(d, "&> is not POSIX sh: to discard output, write >/dev/null 2>&1.")
	}
	fd := ""
	if d.N != nil {
		fd = d.N.Value
	}
	target := r.word(d.Word)
	output := target.literal && (fd == "" || fd == "1" || fd == "2")
	switch {
	case d.Op == syntax.RdrIn && (fd == "" || fd == "0"):
		if !localPath(target) {
			return r.refuse(d, "This input could be a network connection: name a file, or use cat.")
		}
	case d.Op == syntax.DplOut && output && (target.text == "1" || target.text == "2"):
	case (d.Op == syntax.RdrOut || d.Op == syntax.AppOut) && output && target.text == "/dev/null":
	default:
		return r.refuse(d, "This redirection could write to a file: only <file, >/dev/null, 2>/dev/null, 2>&1 and >&2 are read-only.")
	}
	return fd + d.Op.String() + target.script
}
