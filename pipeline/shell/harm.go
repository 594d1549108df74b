package shell

import (
	"slices"
	"strings"
	"sync"
)

// danger is one entry of data/harm.txt.
type danger struct {
	class      Class
	reason     string
	conditions []string
}

var dangers = sync.OnceValue(func() map[string][]danger {
	all := map[string][]danger{}
	var d danger
	for _, entry := range entries("data/harm.txt") {
		switch entry[0] {
		case "destructive:":
			d = danger{class: Destructive, reason: strings.Join(entry[1:], " ")}
		case "catastrophic:":
			d = danger{class: Catastrophic, reason: strings.Join(entry[1:], " ")}
		default:
			d.conditions = entry[1:]
			for name := range strings.SplitSeq(entry[0], "|") {
				all[name] = append(all[name], d)
			}
		}
	}
	return all
})

// harm returns the first of the worst things found, or Changes for none.
func (f *findings) harm() Verdict {
	worst := Verdict{Class: Changes}
	note := func(class Class, part, reason string) {
		if class > worst.Class {
			worst = Verdict{Class: class, Part: part, Reason: reason}
		}
	}
	downloads := slices.ContainsFunc(f.calls, func(c call) bool { return c.name() == "curl" || c.name() == "wget" })
	for i, c := range f.calls {
		if len(c.args) == 1 && (c.args[0].text == "--help" || c.args[0].text == "--version") {
			continue
		}
		name := c.name()
		if sameProgram("mkfs", name) {
			name = "mkfs"
		}
		args := c.split()
		for _, d := range dangers()[name] {
			if d.applies(c, args) {
				note(d.class, c.part, d.reason)
			}
		}
		switch {
		case c.parallel && c.function != "" && c.program.text == c.function:
			note(Catastrophic, f.functions[c.function], "It is a fork bomb: it starts copies of itself until the machine stalls.")
		case name == "find" && f.findWipes(i):
			note(Catastrophic, c.part, "It deletes all of a root, system or home folder: narrow it with -name or -mtime.")
		case runsUnseen(c, downloads):
			note(Destructive, c.part, "It runs code that cannot be seen: save it to a file and read that first.")
		}
	}
	for _, w := range f.writes {
		switch {
		case isDisk(w.target):
			note(Catastrophic, w.part, "It writes straight over a disk.")
		case w.target == "/proc/sysrq-trigger":
			note(Catastrophic, w.part, "It can crash, reboot or power off the machine.")
		case w.truncates && !isSink(w.target):
			note(Destructive, w.part, "It overwrites the file if that exists: >> would append.")
		}
	}
	return worst
}

func (d danger) applies(c call, args arguments) bool {
	next := 0
	for _, condition := range d.conditions {
		choices, negated := strings.CutPrefix(condition, "!")
		met := slices.ContainsFunc(strings.Split(choices, "|"), func(choice string) bool {
			switch {
			case choice[0] == '-':
				return slices.Contains(args.options, shortest(c.name(), choice))
			case choice == "<init>":
				return len(c.args) > 0 && killsAll(c.args)
			case strings.HasSuffix(choice, ">") || strings.HasSuffix(choice, "*"):
				return anyOperand(c, args.operands, choice)
			case next < len(args.operands) && (choice == "_" || args.operands[next].text == choice):
				next++
				return true
			default:
				return false
			}
		})
		if met == negated {
			return false
		}
	}
	return true
}

// anyOperand reports whether an operand is of a kind, such as of=<disk>.
func anyOperand(c call, operands []operand, choice string) bool {
	prefix, kind, _ := strings.Cut(strings.TrimSuffix(choice, "*"), "<")
	if n := len(operands); n > 0 && prefix == "last:" {
		prefix, operands = "", operands[n-1:]
	} else if n > 0 && prefix == "source:" {
		prefix, operands = "", operands[:n-1]
	}
	return slices.ContainsFunc(operands, func(o operand) bool {
		text, ok := strings.CutPrefix(o.text, prefix)
		name := resolve(c.dir, text)
		folder, contents := cutContents(name, o.glob)
		switch kind {
		case "disk>":
			return ok && isDisk(name)
		case "file>":
			return ok && !isSink(name)
		case "sink>":
			return ok && isSink(name)
		case "sysrq>":
			return ok && name == "/proc/sysrq-trigger"
		case "system>":
			return ok && isSystem(folder, o.glob)
		case "vital>":
			return ok && isVital(folder, o.glob)
		case "contents>":
			return ok && contents && isVital(folder, o.glob)
		default:
			return ok
		}
	})
}

// killsAll reports whether kill is aimed at init or at every process.
func killsAll(args []word) bool {
	last := args[len(args)-1].text
	return len(args) > 1 && (last == "-1" || last == "1" && slices.Contains([]string{"-9", "-KILL", "-SIGKILL"}, args[0].text))
}

// findWipes reports whether the find at an index deletes a vital folder with
// no test that would spare some of it.
func (f *findings) findWipes(at int) bool {
	c := f.calls[at]
	deletes := slices.ContainsFunc(c.args, func(w word) bool { return w.text == "-delete" })
	for _, next := range f.calls[at+1:] {
		if next.wrappers <= c.wrappers && (!next.piped || !next.wraps) {
			break
		}
		deletes = deletes || next.name() == "rm" || next.name() == "shred"
	}
	var roots []word
	expression := false
	for _, w := range c.args {
		switch w.text {
		case "-H", "-L", "-P":
		case "-delete", "-depth", "-xdev", "-mount", "-mindepth", "-maxdepth", "-type", "-print", "-print0":
			expression = true
		default:
			if strings.HasPrefix(w.text, "-exec") {
				return deletes && anyVital(c.dir, roots)
			}
			if isOption(w) {
				return false
			}
			if !expression {
				roots = append(roots, w)
			}
		}
	}
	return deletes && anyVital(c.dir, roots)
}

func anyVital(dir string, roots []word) bool {
	if len(roots) == 0 {
		return isVital(dir, false)
	}
	return slices.ContainsFunc(roots, func(w word) bool {
		folder, _ := cutContents(resolve(dir, w.text), w.glob)
		return isVital(folder, w.glob)
	})
}

// runsUnseen reports whether a call runs code from a pipe or from a download.
func runsUnseen(c call, downloads bool) bool {
	u := usages()[c.name()]
	shell := u.shell && !u.runs
	if !shell && !slices.Contains([]string{"eval", "source", ".", "python", "python3", "perl", "ruby", "node", "php"}, c.name()) {
		return false
	}
	code, given := script(c.args)
	if rest := u.command(c.args); !given && len(rest) > 0 {
		code = rest[0]
	}
	fromInput := !given && code.text == "" || slices.ContainsFunc(c.args, func(w word) bool { return w.text == "-s" })
	substituted := code.computed && (strings.Index(code.text, "(") == 1 || strings.HasPrefix(code.text, "`"))
	return c.piped && fromInput && (shell || downloads) || downloads && substituted
}
