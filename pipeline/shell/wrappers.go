package shell

import (
	"slices"
	"strings"
	"sync"
)

// usage is what data/usage.txt says about a program's arguments.
type usage struct {
	valued    []string // options that take the next word
	inert     []string // options with which a wrapper runs nothing
	skips     int      // a wrapper's operands before its command
	runs      bool     // its remaining arguments are a command
	evaluates bool     // its remaining arguments are joined into a script
	shell     bool     // it runs the script after -c, or else its input
	raises    bool     // the command gets other rights
	elsewhere bool
	files     bool // its operands are all alike, with no subcommand among them
}

var usages = sync.OnceValue(func() map[string]usage {
	all := map[string]usage{}
	for _, entry := range entries("data/usage.txt") {
		var u usage
		marks := map[string]*bool{
			"<command>": &u.runs, "<script>": &u.evaluates, "<shell>": &u.shell,
			"<raises>": &u.raises, "<elsewhere>": &u.elsewhere, "<files>": &u.files,
		}
		for _, word := range entry[1:] {
			switch word[0] {
			case '-':
				u.valued = append(u.valued, word)
			case '!':
				u.inert = append(u.inert, word[1:])
			default:
				if word == "<any>" {
					u.skips++
				} else {
					*marks[word] = true
				}
			}
		}
		for name := range strings.SplitSeq(entry[0], "|") {
			all[name] = u
		}
	}
	return all
})

// takesNext reports whether a word of options is followed by a value.
func (u usage) takesNext(option string) bool {
	if slices.Contains(u.valued, option) {
		return true
	}
	for i := 1; i < len(option) && option[1] != '-'; i++ {
		if slices.Contains(u.valued, "-"+option[i:i+1]) {
			return i == len(option)-1
		}
	}
	return false
}

// command returns a wrapper's arguments without those that are its own.
func (u usage) command(args []word) []word {
	for skips := u.skips; len(args) > 0; args = args[1:] {
		name, _, assigns := strings.Cut(args[0].text, "=")
		switch {
		case slices.Contains(u.inert, args[0].text):
			return nil
		case isOption(args[0]):
			if u.takesNext(args[0].text) && len(args) > 1 {
				args = args[1:]
			}
		case args[0].text == "-", assigns && !u.evaluates && only(name, letters+digits+"_"):
		case skips > 0:
			skips--
		default:
			return args
		}
	}
	return nil
}

// script returns the script that a shell is given with -c.
func script(args []word) (word, bool) {
	for i, w := range args {
		if text, ok := strings.CutPrefix(w.text, "--command="); ok {
			w.text = text
			return w, true
		}
		if w.text == "--command" || isOption(w) && only(w.text[1:], letters) && strings.Contains(w.text, "c") {
			if rest := (usage{valued: []string{"-o"}, evaluates: true}).command(args[i+1:]); len(rest) > 0 {
				return rest[0], true
			}
		}
	}
	return word{}, false
}

// call records a call, and those that it would make in turn.
func (f *findings) call(words []word, input string, in setting) {
	if len(words) == 0 {
		return
	}
	if in.wrappers > MaxWrappers {
		f.err = errWrappers
		return
	}
	in.dir = f.dir
	c := call{setting: in, program: words[0], args: words[1:]}
	at := len(f.calls)
	f.calls = append(f.calls, c)

	u, args := usages()[c.name()], c.args
	if rest := u.command(args); len(rest) > 0 {
		if sub, ok := usages()[c.name()+":"+rest[0].text]; ok {
			u, args = sub, rest[1:]
		}
	}
	in.wrappers++
	in.elsewhere = in.elsewhere || u.elsewhere
	if u.raises || u.elsewhere {
		in.as = append(slices.Clip(in.as), c.name())
	}
	rest := u.command(args)
	text, given := script(args)
	switch {
	case c.name() == "cd" || c.name() == "pushd":
		f.changeDir(args)
	case c.name() == "find":
		for _, command := range findCommands(args) {
			f.call(command, "", in)
		}
		return
	case u.shell && given && (!u.runs || len(rest) == 0 || rest[0] == text):
		f.script(text.text, in)
	case u.runs:
		f.call(rest, input, in)
	case u.evaluates && len(rest) > 0:
		f.script(join(rest), in)
	case (u.shell || u.evaluates) && len(rest) == 0:
		f.script(input, in)
	}
	f.calls[at].wraps = len(f.calls) > at+1
}

// script surveys a script inside the command. One that cannot be parsed makes
// the whole command one that cannot be judged.
func (f *findings) script(source string, in setting) {
	if f.nested += len(source); f.nested > MaxBytes*4 {
		f.err = errLong
		return
	}
	file, err := parseAny(source)
	if f.err == nil {
		f.err = err
	}
	in.piped = false
	f.subshell(source, file.Stmts, in)
}

// findCommands returns the commands of find's -exec and its kin.
func findCommands(args []word) [][]word {
	var commands [][]word
	for len(args) > 0 {
		action := args[0].text
		args = args[1:]
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, action) {
			continue
		}
		end := slices.IndexFunc(args, func(w word) bool { return w.text == ";" || w.text == "+" })
		if end < 0 {
			end = len(args)
		}
		commands, args = append(commands, args[:end]), args[end:]
	}
	return commands
}
