package shell

import (
	"slices"
	"strings"
)

// check judges an operand or an option's value.
func (s slot) check(program string, a arg) *refusal {
	ok := a.literal
	switch s.kind {
	case anyKind:
		return nil
	case pathKind:
		ok = localPath(a)
	case patternKind:
		ok = ok && s.pattern.MatchString(a.text)
	case variableKind:
		ok = ok && scratchVariable(a.text)
	case formatKind:
		ok = ok && harmlessFormat(a.text)
	case settingsKind:
		if name, value, _ := strings.Cut(a.text, "="); !harmlessSetting(name, value) {
			return settingRefused(name)
		}
	case sedKind:
		if !ok || !harmlessSed(a.text) {
			return refuse("This sed script cannot be judged: use only p, d, q, = and s without its w or e flag, and keep the delimiter out of [...].")
		}
	case awkKind:
		if !ok || !harmlessAwk(a.text) {
			return refuse("This awk program cannot be judged: single-quote it, and leave out system, getline, pipes, comments and > after print.")
		}
	}
	if !ok {
		return refuse("%s is not known to only read with %s.", program, excerpt(a.script))
	}
	return nil
}

// localPath rules out the names under which bash and gawk open connections.
func localPath(a arg) bool {
	return !slices.ContainsFunc([]string{"/dev/tcp/", "/dev/udp/", "/inet"}, func(network string) bool {
		return strings.HasPrefix(a.text, network) || !a.literal && strings.HasPrefix(network, a.text)
	})
}

// scratchVariable reports whether a name is one that no shell or program obeys.
// Those that are obeyed are upper-case, but for proxies and zsh's paths.
func scratchVariable(name string) bool {
	return name != "" && only(name[:1], lower) && only(name, lower+digits+"_") &&
		!strings.HasSuffix(name, "_proxy") && !strings.HasSuffix(name, "path")
}

func harmlessSetting(name, value string) bool {
	switch name {
	case "PAGER", "GIT_PAGER", "SYSTEMD_PAGER":
		return value == "" || value == "cat"
	case "IFS":
		return only(value, " \t\n:,=")
	case "TZ":
		return only(value, letters+digits+"_+-/:")
	case "LANG", "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME",
		"COLUMNS", "LINES", "TERM", "NO_COLOR", "SYSTEMD_COLORS", "GIT_OPTIONAL_LOCKS", "HOMEBREW_NO_AUTO_UPDATE":
		return only(value, letters+digits+"_-.")
	default:
		return false
	}
}

func settingRefused(name string) *refusal {
	return refuse("Setting %s could change what programs do: only settings such as LC_ALL, TZ and COLUMNS, and lower-case variables on their own, are read-only.", excerpt(name))
}

// harmlessFormat lists printf's conversions because bash's %n assigns a variable.
func harmlessFormat(format string) bool {
	// Whether \% is an escape decides how the signs in \%%n pair up.
	if strings.Contains(format, `\%`) {
		return false
	}
	for {
		_, rest, found := strings.Cut(format, "%")
		if !found {
			return true
		}
		rest = strings.TrimLeft(rest, digits+"-+ #.*'")
		if rest == "" || !only(rest[:1], "%bcdefgiosuxEGX") {
			return false
		}
		format = rest[1:]
	}
}

// checkTest accepts the forms of test whose operator is fixed, because bash's
// -v evaluates a subscript, commands included.
func checkTest(program string, args []arg) *refusal {
	is := func(i int, words string) bool {
		return i < len(args) && args[i].literal && slices.Contains(strings.Fields(words), args[i].text)
	}
	if n := len(args); strings.HasSuffix(program, "[") && is(n-1, "]") {
		args = args[:n-1]
	}
	if is(0, "!") && len(args) > 2 {
		args = args[1:]
	}
	fixed := len(args) <= 1 ||
		len(args) == 2 && is(0, "! -b -c -d -e -f -g -h -k -L -n -p -r -S -s -t -u -w -x -z") ||
		len(args) == 3 && is(1, "= != -eq -ne -lt -le -gt -ge -nt -ot -ef")
	if !fixed || slices.ContainsFunc(args, func(a arg) bool { return a.many }) {
		return refuse(`Only single tests with quoted operands can be judged, as in [ -f "$f" ]: join them with && or ||.`)
	}
	return nil
}
