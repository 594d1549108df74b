package shell

import (
	"slices"
	"strings"
)

// Programs returns the external programs that a command would run on this
// machine, once each and as it names them. Computed names are left out.
func Programs(command string) []string {
	f := survey(command)
	builtins := strings.Fields(builtinNames)
	var names []string
	for _, c := range f.calls {
		name := c.program.text
		if rest, ok := strings.CutPrefix(name, home+"/"); ok {
			name = "~/" + rest
		}
		_, defined := f.functions[name]
		if c.elsewhere || c.program.computed || c.program.glob || defined || name == "" || name == "{}" ||
			slices.Contains(builtins, name) || slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
	}
	return names
}

const builtinNames = `. : [ alias autoload bg bind bindkey break builtin caller cd command compgen complete compopt
	continue declare dirs disown echo emulate enable eval exec exit export false fc fg getopts hash help history
	jobs kill let local logout mapfile noglob popd print printf pushd pwd read readarray readonly rehash return set
	setopt shift shopt source suspend test times trap true type typeset ulimit umask unalias unset unsetopt wait
	whence zmodload`

// Match returns the first part of a command that a pattern matches, for a list
// of what is blocked. A pattern is itself a command. It matches a call of the
// same program that has at least its options, subcommands and operands; an
// operand that ends in = matches any value. A pattern with several calls or with
// a redirection needs them all.
func Match(command string, patterns []string) (part string, ok bool) {
	f := survey(command)
	for _, text := range patterns {
		if part, ok := f.match(survey(text)); ok {
			return part, true
		}
	}
	return "", false
}

func (f *findings) match(pattern *findings) (part string, ok bool) {
	var parts []string
	for _, p := range pattern.calls {
		if p.wraps {
			continue
		}
		at := slices.IndexFunc(f.calls, func(c call) bool { return within(p.as, c.as) && covers(p, c, true) })
		if at < 0 {
			return "", false
		}
		parts = append(parts, f.calls[at].part)
	}
	for _, p := range pattern.writes {
		at := slices.IndexFunc(f.writes, func(w write) bool { return w.target == p.target })
		if at < 0 {
			return "", false
		}
		parts = append(parts, f.writes[at].part)
	}
	if len(parts) == 0 {
		return "", false
	}
	return parts[0], true
}

// AllMatch reports whether patterns cover every call in a command, for a list
// of what is allowed, and otherwise returns the first part that none covers.
// Wrappers such as timeout need no pattern, nor does cd. One that gives other
// rights does: `sudo` lets it run the other patterns, `sudo ls` only ls.
func AllMatch(command string, patterns []string) (part string, ok bool) {
	f := survey(command)
	if f.err != nil {
		return excerpt(command), false
	}
	var allowed []call
	for _, text := range patterns {
		allowed = append(allowed, slices.DeleteFunc(survey(text).calls, func(p call) bool { return p.wraps })...)
	}
	var alone []string
	for _, p := range allowed {
		if len(p.args) == 0 && len(p.as) == 0 {
			alone = append(alone, p.name())
		}
	}
	for _, c := range f.calls {
		dir := strings.TrimSuffix(c.program.text, c.name())
		trusted := dir == "" || systemDir(dir)
		if trusted && (c.wraps || c.name() == "cd") {
			continue
		}
		if c.program.computed || !slices.ContainsFunc(allowed, func(p call) bool {
			return within(c.as, slices.Concat(p.as, alone)) && (trusted || p.program == c.program) && covers(p, c, false)
		}) {
			return c.part, false
		}
	}
	return "", true
}

// covers reports whether a pattern matches a call. When loose, an operand after
// an unfamiliar option may be taken for that option's value.
func covers(pattern, c call, loose bool) bool {
	if !sameProgram(pattern.name(), c.name()) {
		return false
	}
	want, have := pattern.split(), c.split()
	if !within(want.options, have.options) {
		return false
	}
	next := 0
	for _, w := range want.operands {
		is := func(o operand) bool {
			if strings.HasSuffix(w.text, "=") {
				return strings.HasPrefix(o.text, w.text)
			}
			name := resolve("", w.text)
			return resolve("", o.text) == name || resolve(c.dir, o.text) == name ||
				loose && o.glob && resolve(c.dir, o.text) == resolve(name, "*")
		}
		if usages()[c.name()].files || strings.ContainsAny(w.text, "/=") {
			if !slices.ContainsFunc(have.operands, is) {
				return false
			}
			continue
		}
		for loose && next < len(have.operands) && have.operands[next].afterOption && !is(have.operands[next]) {
			next++
		}
		if next == len(have.operands) || !is(have.operands[next]) {
			return false
		}
		next++
	}
	return true
}

func within(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

// sameProgram lets mkfs stand for mkfs.ext4 and its kin.
func sameProgram(pattern, name string) bool {
	return name == pattern || pattern == "mkfs" && strings.HasPrefix(name, "mkfs.")
}
