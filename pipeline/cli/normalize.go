package cli

import (
	"slices"
	"strings"
	"unicode"

	"hmm/pipeline/term"
)

// normalize separates flags from operands, and spells each flag as --name or
// --name=value. Those are the forms that kingpin reads as people expect: left
// to itself it turns danger on for --danger=false, and `-f -` into an empty name.
func (a *App) normalize(args []string) (flags, operands []string, err error) {
	for rest := args; len(rest) > 0; {
		switch arg := rest[0]; {
		case arg == "--":
			a.Literal = len(operands) == 0
			return flags, append(operands, rest[1:]...), nil
		case a.looksLikeFlag(arg):
			var spelled []string
			if spelled, rest, err = a.spell(arg, rest[1:]); err != nil {
				return nil, nil, err
			}
			flags = append(flags, spelled...)
		case a.Prompt:
			return flags, rest, a.checkLateFlags(args[:len(args)-len(rest)], rest)
		default:
			operands, rest = append(operands, arg), rest[1:]
		}
	}
	return flags, operands, nil
}

// looksLikeFlag tells --force from the question '--force in git clean?'.
func (a *App) looksLikeFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if len(arg) < 2 || arg[0] != '-' || isPhrase(name) {
		return false
	}
	return !isPhrase(arg) || a.Lookup(name) != nil || a.Lookup(name[:min(2, len(name))]) != nil
}

func isPhrase(s string) bool { return strings.ContainsFunc(s, unicode.IsSpace) }

// Lookup finds a flag by "--name" or "-n".
func (a *App) Lookup(name string) *Flag {
	long, isLong := strings.CutPrefix(name, "--")
	for _, g := range a.groups {
		for _, f := range g.Flags {
			if isLong && slices.Contains(f.Names, long) || f.Short != 0 && name == "-"+string(f.Short) {
				return f
			}
		}
	}
	return nil
}

// spell rewrites one argument, taking its value from rest if it needs one.
func (a *App) spell(arg string, rest []string) (flags, left []string, err error) {
	name, attached := arg[:2], arg[2:]
	if name == "--" {
		name, _, _ = strings.Cut(arg, "=")
		attached = arg[len(name):]
	}
	f := a.Lookup(name)
	if f == nil {
		return nil, nil, a.unknown(arg)
	}
	long := "--" + f.Names[0]
	switch {
	case f.Value == "" && attached == "":
		return []string{long}, rest, nil
	case f.Value == "" && attached[0] == '=':
		return nil, nil, Usagef("%s takes no value; give it alone or leave it out", name)
	case f.Value == "" && a.Lookup("-"+attached[:1]) == nil:
		return nil, nil, a.unknown(arg)
	case f.Value == "": // a cluster, as in -nq
		flags, left, err = a.spell("-"+attached, rest)
		return append([]string{long}, flags...), left, err
	case attached != "":
		return []string{long + "=" + strings.TrimPrefix(attached, "=")}, rest, nil
	case len(rest) == 0 || a.Lookup(rest[0]) != nil:
		return nil, nil, Usagef("%s needs a value: %[1]s %s", name, f.Value)
	default:
		return []string{long + "=" + rest[0]}, rest[1:], nil
	}
}

// checkLateFlags catches `hmm "do it" --write`. Sending that as words would
// quietly do something else than was meant, and so would obeying it.
func (a *App) checkLateFlags(before, words []string) error {
	if len(words) < 2 || !isPhrase(words[0]) {
		return nil
	}
	name, _, _ := strings.Cut(words[1], "=")
	if a.Lookup(name) == nil {
		return nil
	}
	late, after := words[1:], words[1:]
	for len(after) > 0 && a.looksLikeFlag(after[0]) {
		_, left, err := a.spell(after[0], after[1:])
		if err != nil {
			break
		}
		after = left
	}
	late = late[:max(1, len(late)-len(after))]
	fixed := slices.Concat([]string{a.Name}, before, late, words[:1], words[1+len(late):])
	return Usagef("flags go before the prompt; try:\n  %s", term.QuoteAll(fixed...))
}

func (a *App) unknown(arg string) error {
	name, _, _ := strings.Cut(arg, "=")
	var names []string
	for _, f := range a.Flags() {
		names = append(names, f.Names...)
	}
	best := Nearest(strings.TrimLeft(name, "-"), names)
	switch {
	case best != "":
		return Usagef("unknown flag %s; did you mean --%s?", name, best)
	case a.Prompt:
		return Usagef("unknown flag %s; see %s --help, or put -- before a prompt that starts with a dash", name, a.Name)
	default:
		return Usagef("unknown flag %s; see %s --help", name, a.Name)
	}
}
