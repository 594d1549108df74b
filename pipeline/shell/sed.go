package shell

import "strings"

// harmlessSed reports whether a script only prints. It knows no command that
// takes text, a label or a file, since the seds end those differently.
func harmlessSed(s string) bool {
	for ok := ascii(s); ok; {
		if s = strings.TrimLeft(s, " \t\n;}"); s == "" {
			return true
		}
		if s, ok = sedAddress(s); ok && strings.HasPrefix(s, ",") {
			s, ok = sedAddress(s[1:])
		}
		if ok {
			s, ok = sedCommand(strings.TrimLeft(s, " !"))
		}
	}
	return false
}

func sedAddress(s string) (rest string, ok bool) {
	if s = strings.TrimLeft(s, " "); !strings.HasPrefix(s, "/") {
		return strings.TrimLeft(s, digits+"$~+"), true
	}
	rest, ok = skipRegexp(s[1:], '/')
	return strings.TrimPrefix(rest, "I"), ok
}

func sedCommand(s string) (rest string, ok bool) {
	switch {
	case s == "":
		return "", false
	case s[0] == '{':
		return s[1:], true
	case only(s[:1], "pPdDqQnNgGhHxl="):
		rest = s[1:]
	case len(s) > 1 && only(s[:1], "sy") && only(s[1:2], "/|#,@!%_~"):
		if rest, ok = skipRegexp(s[2:], s[1]); ok {
			rest, ok = skipRegexp(rest, s[1])
		}
		if !ok {
			return "", false
		}
		rest = strings.TrimLeft(rest, digits+"gpiI")
	default:
		return "", false
	}
	rest = strings.TrimLeft(rest, " \t")
	return rest, rest == "" || only(rest[:1], ";}\n")
}

// skipRegexp returns what follows the closing delimiter. Implementations
// disagree on whether brackets hide a delimiter, so it refuses where that matters.
func skipRegexp(s string, delimiter byte) (rest string, ok bool) {
	opened := -1 // where the members of the open bracket start
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\n':
			return "", false
		case c == delimiter:
			return s[i+1:], opened < 0
		case c == '\\':
			i++
			if i == len(s) || s[i] == '\n' || opened >= 0 && (s[i] == delimiter || s[i] == '[' || s[i] == ']') {
				return "", false
			}
		case c == '[' && opened < 0:
			if opened = i + 1; strings.HasPrefix(s[opened:], "^") {
				opened++
			}
		case c == '[':
			class, _, found := strings.Cut(s[i:], ":]")
			if !found || !strings.HasPrefix(class, "[:") || !only(class[2:], lower) {
				return "", false
			}
			i += len(class) + 1
		case c == ']':
			if opened < 0 || opened == i {
				return "", false
			}
			opened = -1
		}
	}
	return "", false
}

// ascii matters because in some locales a backslash can be half of a character.
func ascii(s string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool { return c > '~' })
}
