package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	digits  = "0123456789"
	lower   = "abcdefghijklmnopqrstuvwxyz"
	letters = lower + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	plain   = letters + digits + "_-./:=@%+," // need no quotes in an argument
)

func only(s, set string) bool { return strings.Trim(s, set) == "" }

// arg is what is known about a word before the shell expands it.
type arg struct {
	text    string // its value if literal, else the start that all its values share
	literal bool
	many    bool   // it may become any number of arguments
	script  string // its canonical spelling
}

// unknown stands for any arguments at all.
func unknown(spelling string) arg { return arg{many: true, script: spelling} }

// mayBeOption reports whether the word could start with a dash once expanded.
func (a arg) mayBeOption() bool {
	if a.literal {
		return len(a.text) > 1 && a.text[0] == '-'
	}
	return a.text == "" || a.text[0] == '-'
}

// piece is a stretch of a word with one kind of quoting.
type piece struct {
	text      string
	quoted    bool
	expansion syntax.WordPart // instead of text
}

// pieces takes the quotes and backslashes off a word.
func pieces(parts []syntax.WordPart, quoted bool) []piece {
	var out []piece
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out = append(out, unescape(part.Value, quoted)...)
			continue
		case *syntax.SglQuoted:
			if !part.Dollar {
				out = append(out, piece{text: part.Value, quoted: true})
				continue
			}
		case *syntax.DblQuoted:
			if !part.Dollar {
				out = append(append(out, piece{quoted: true}), pieces(part.Parts, true)...)
				continue
			}
		}
		out = append(out, piece{expansion: part, quoted: quoted})
	}
	return out
}

func unescape(s string, quoted bool) []piece {
	var out []piece
	start := 0
	for i := 0; i < len(s)-1; i++ {
		if s[i] != '\\' || quoted && !strings.ContainsRune("$`\"\\", rune(s[i+1])) {
			continue
		}
		end := i + 2
		for end < len(s) && s[end]&0xc0 == 0x80 {
			end++
		}
		out = append(out, piece{text: s[start:i], quoted: quoted}, piece{text: s[i+1 : end], quoted: true})
		start, i = end, end-1
	}
	return append(out, piece{text: s[start:], quoted: quoted})
}

// bare returns the unquoted text of a word, where globs and braces act.
func bare(ps []piece) string {
	var b strings.Builder
	for _, p := range ps {
		if !p.quoted {
			b.WriteString(p.text)
		}
	}
	return b.String()
}

func hasGlob(bare string) bool {
	_, rest, _ := strings.Cut(bare, "[")
	return strings.ContainsAny(bare, "*?") || strings.Contains(rest, "]")
}

func hasBraces(bare string) bool {
	_, rest, _ := strings.Cut(bare, "{")
	rest = rest[:max(strings.LastIndex(rest, "}"), 0)]
	return strings.Contains(rest, ",") || strings.Contains(rest, "..")
}

// cutTilde takes a leading ~ or ~user, with its slash, off a word.
func cutTilde(ps []piece) string {
	if len(ps) == 0 || ps[0].quoted || !strings.HasPrefix(ps[0].text, "~") {
		return ""
	}
	end := strings.Index(ps[0].text, "/") + 1
	if end == 0 && len(ps) == 1 {
		end = len(ps[0].text)
	}
	tilde := ps[0].text[:end]
	ps[0].text = ps[0].text[end:]
	return tilde
}

func quote(s string) string {
	if s != "" && only(s, plain) {
		return s
	}
	return singleQuote(s)
}

func singleQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func (r *rewriter) word(w *syntax.Word) arg {
	ps := pieces(w.Parts, false)
	tilde := cutTilde(ps)
	user := strings.TrimSuffix(strings.TrimPrefix(tilde, "~"), "/")
	if user != "" && (!only(user[:1], letters+"_") || !only(user, letters+digits+"_-.")) {
		r.refuse(w, "Shells disagree about this use of ~: write the path out.")
	}
	unquoted := bare(ps)
	if hasBraces(unquoted) {
		r.refuse(w, "Brace expansion is not POSIX sh: write the words out, or quote the braces.")
	}
	a := arg{literal: tilde == "", many: hasGlob(unquoted)}
	var text, script strings.Builder
	if tilde != "" {
		text.WriteString("~")
		script.WriteString(tilde)
	}
	splits := false
	for _, p := range ps {
		known := p.text
		switch {
		case p.expansion != nil:
			script.WriteString(r.expansion(p))
			a.literal, splits = false, splits || !p.quoted
		case p.quoted && p.text != "":
			script.WriteString(singleQuote(p.text))
		default:
			script.WriteString(quoteAroundGlobs(p.text))
			if at := strings.IndexAny(p.text, "*?["); at >= 0 && a.many {
				known = p.text[:at]
			}
		}
		if a.literal {
			text.WriteString(known)
			a.literal = known == p.text
		}
	}
	a.text, a.script = text.String(), script.String()
	switch {
	case splits:
		return unknown(a.script)
	case a.literal:
		a.script = quote(a.text)
	}
	return a
}

func quoteAroundGlobs(s string) string {
	var b strings.Builder
	for _, c := range s {
		if strings.ContainsRune(plain+"*?[]!^", c) {
			b.WriteRune(c)
		} else {
			b.WriteString(singleQuote(string(c)))
		}
	}
	return b.String()
}

func (r *rewriter) expansion(p piece) string {
	var out string
	switch e := p.expansion.(type) {
	case *syntax.ParamExp:
		out = r.parameter(e)
	case *syntax.CmdSubst:
		if e.Backquotes || e.TempFile || e.ReplyVar {
			return r.refuse(e, "Shells disagree about this kind of substitution: use $(...) instead.")
		}
		out = "$( " + r.list(e.Stmts) + " )"
		// The sh of macOS loses track of quotes here and expands the braces.
		if p.quoted && strings.Contains(out, `"`) && hasBraces(out) {
			return r.refuse(e, "Shells disagree about quotes and braces inside a quoted $(...): assign it to a variable first.")
		}
	case *syntax.SglQuoted, *syntax.DblQuoted:
		return r.refuse(e, `$'...' and $"..." are not in every sh: use plain quotes, or printf.`)
	case *syntax.ProcSubst:
		return r.refuse(e, "Process substitution is not POSIX sh: use a pipe.")
	case *syntax.ArithmExp:
		return r.refuse(e, "Shell arithmetic can assign variables and run commands: use expr or awk.")
	default:
		return r.refuse(e, "This expansion is not POSIX sh: write the words out.")
	}
	if p.quoted {
		return `"` + out + `"`
	}
	return out
}

// parameter accepts $name, and defaults and trims whose operand is plain text.
func (r *rewriter) parameter(e *syntax.ParamExp) string {
	inner := strings.TrimPrefix(written(r.source, e), "$")
	if !e.Short {
		inner = strings.TrimSuffix(strings.TrimPrefix(inner, "{"), "}")
	}
	if inner == "?" || inner == "$" {
		return "${" + inner + "}"
	}
	rest := strings.TrimLeft(inner, letters+digits+"_")
	simple := rest == "" || strings.HasPrefix(rest, ":-") || rest[0] == '#' || rest[0] == '%'
	if rest == inner || !simple || !only(strings.TrimLeft(rest, "#"), plain+"*?") {
		return r.refuse(e, "This expansion cannot be judged: use $name, ${name:-word}, ${name#prefix} or ${name%suffix}.")
	}
	return "${" + inner + "}"
}
