package shell

import (
	"path"
	"slices"
	"strings"
)

// allow judges one call, the program first, against the read-only list.
func (c *Checker) allow(args []arg) *refusal {
	if len(args) == 0 {
		return nil
	}
	if !args[0].literal {
		return refuse("The program's name is computed, so it cannot be judged: write the name out.")
	}
	name := args[0].text
	rules := c.extra[name]
	if dir, base := path.Split(name); dir == "" {
		rules = slices.Concat(builtinRules()[name], rules)
	} else if systemDir(dir) {
		rules = slices.Concat(builtinRules()[base], c.extra[base], rules)
	}
	if len(rules) == 0 {
		return refuse("%s is not on the list of programs that only read.", excerpt(args[0].script))
	}
	// The rule that got furthest is most likely the one that was meant.
	var best *attempt
	var expected []string
	for _, r := range rules {
		a := &attempt{checker: c, rule: r, name: name, args: args[1:]}
		if a.refusal = a.run(); a.refusal == nil {
			return nil
		}
		if best == nil || len(a.args) < len(best.args) {
			best, expected = a, nil
		}
		if len(a.args) == len(best.args) {
			expected = append(expected, a.expected...)
		}
	}
	if len(expected) > 0 && (len(best.args) == 0 || !best.args[0].mayBeOption()) {
		slices.Sort(expected)
		return refuse("%s is only known to read with one of: %s.", best.name, strings.Join(slices.Compact(expected), ", "))
	}
	return best.refusal
}

func systemDir(dir string) bool {
	switch dir {
	case "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/usr/local/sbin/", "/opt/homebrew/bin/":
		return true
	default:
		return false
	}
}

// attempt fits the arguments of a call to one rule.
type attempt struct {
	checker  *Checker
	rule     *rule
	name     string   // the program, and its subcommands so far
	args     []arg    // those still to fit
	expected []string // the subcommands that would have fitted
	refusal  *refusal
}

func (a *attempt) run() *refusal {
	last := len(a.rule.levels) - 1
	for i, level := range a.rule.levels {
		if i > 0 {
			if len(a.args) == 0 || !a.args[0].literal || !slices.Contains(level.names, a.args[0].text) {
				a.expected = level.names
				return a.unexpected()
			}
			a.name += " " + a.args[0].text
			a.args = a.args[1:]
		}
		free := i == last && len(a.rule.operands) > 0 &&
			(a.rule.operands[0].kind == restKind || a.rule.operands[0].kind == testKind)
		if free && len(level.needs) == 0 {
			break
		}
		if no := a.leadingOptions(level, free); no != nil {
			return no
		}
	}
	return a.operands(a.rule.levels[last])
}

// leadingOptions takes the options before a subcommand or the first operand.
// Needed ones count only here: BSD programs see no options after an operand.
func (a *attempt) leadingOptions(l level, free bool) *refusal {
	needs := slices.Clone(l.needs)
	for len(a.args) > 0 && a.args[0].mayBeOption() && !a.atDashes() && (!free || len(needs) > 0) {
		names, no := a.option(l)
		if no != nil {
			return no
		}
		needs = slices.DeleteFunc(needs, func(need []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(need, name) })
		})
	}
	if len(needs) > 0 && a.name == "sudo" {
		return refuse("sudo could wait for a password: use sudo -n.")
	}
	if len(needs) > 0 {
		return refuse("%s is only known to read with %s first.", a.name, strings.Join(needs[0], " or "))
	}
	return nil
}

func (a *attempt) atDashes() bool {
	return !a.rule.whole && a.args[0].literal && a.args[0].text == "--"
}

// option takes one word of options, and the value that follows it if any.
func (a *attempt) option(l level) ([]string, *refusal) {
	word := a.args[0]
	if word.many || !word.literal && (!strings.HasPrefix(word.text, "--") || !strings.Contains(word.text, "=")) {
		return nil, a.unexpected()
	}
	var names []string
	var o option
	value, attached := word, false
	if a.rule.whole || strings.HasPrefix(word.text, "--") {
		var name string
		var ok bool
		name, value.text, attached = strings.Cut(word.text, "=")
		if o, ok = l.options[name]; !ok || attached && o.takes == noValue {
			return nil, a.unlisted(word.text)
		}
		names = append(names, name)
	} else {
		for i := 1; i < len(word.text) && o.takes == noValue; i++ {
			name := "-" + word.text[i:i+1]
			var ok bool
			if o, ok = l.options[name]; !ok {
				return nil, a.unlisted(name)
			}
			names, value.text = append(names, name), word.text[i+1:]
		}
		attached = value.text != ""
	}
	a.args = a.args[1:]
	switch {
	case attached:
		return names, o.value.check(a.name, value)
	case o.takes != aValue || len(a.args) == 0:
		return names, nil
	}
	// Some version of the program may take no value here, and would then obey
	// one that looks like an option.
	value = a.args[0]
	negative := value.literal && len(value.text) > 1 && only(value.text[1:2], digits)
	if value.many || value.mayBeOption() && !negative && o.value.kind != patternKind {
		return nil, refuse("The value of %s %s could be taken for options: quote any glob, and attach a computed or dashed value as in --name=value.", a.name, word.text)
	}
	if no := o.value.check(a.name, value); no != nil {
		return nil, no
	}
	a.args = a.args[1:]
	return names, nil
}

func (a *attempt) operands(l level) *refusal {
	slots := a.rule.operands
	dashes := false
	for first := true; len(a.args) > 0; first = false {
		word := a.args[0]
		var s slot
		if len(slots) > 0 {
			s = slots[0]
		}
		// A program that takes a late option for an operand must come to no harm by it.
		open := s.repeats && (s.kind == anyKind || s.kind == pathKind)
		switch {
		case !dashes && a.atDashes() && (first || open) && s.kind != testKind:
			dashes, a.args = true, a.args[1:]
			continue
		case s.kind.takesRest():
			return a.rest(s.kind)
		case s.kind == settingsKind && (!word.literal || !strings.Contains(word.text, "=")):
			slots = slots[1:]
			continue
		case word.mayBeOption() && open && !dashes:
			if _, no := a.option(l); no != nil {
				return no
			}
			continue
		case word.mayBeOption() && s.kind != patternKind, len(slots) == 0, word.many && !s.repeats:
			return a.unexpected()
		}
		if no := s.check(a.name, word); no != nil {
			return no
		}
		if a.args = a.args[1:]; !s.repeats && s.kind != settingsKind {
			slots = slots[1:]
		}
	}
	return nil
}

func (a *attempt) rest(k kind) *refusal {
	args := a.args
	a.args = nil
	switch k {
	case testKind:
		return checkTest(a.name, args)
	case commandKind:
		return a.checker.allow(args)
	case xargsKind:
		const input = "the input of xargs"
		args = append(slices.Clone(args), unknown(input))
		for i, word := range args {
			if strings.Contains(word.text, "{}") || !word.literal {
				args[i] = unknown(input)
			}
		}
		return a.checker.allow(args)
	default:
		return nil
	}
}

func (a *attempt) unlisted(option string) *refusal {
	return refuse("%s is not among the options of %s that are known to only read: leave it out.", excerpt(option), a.name)
}

func (a *attempt) unexpected() *refusal {
	switch {
	case len(a.args) == 0:
		return refuse("%s needs a subcommand that only reads.", a.name)
	case !a.args[0].literal:
		return refuse("%s could get an option or an operand that writes from %s: write it out, or quote it and start it with ./ or /.",
			a.name, excerpt(a.args[0].script))
	default:
		return refuse("%s is not known to only read with %s in that place.", a.name, excerpt(a.args[0].script))
	}
}
