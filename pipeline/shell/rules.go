package shell

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

//go:embed data/*.txt data/reads/*.txt
var data embed.FS

// rule is one entry of the read-only list: one harmless way to call a program.
type rule struct {
	levels   []level // the program's, then each subcommand's
	operands []slot
	whole    bool // options are whole words, as find's are, and never clusters
}

// level holds the options that may follow a program or a subcommand.
type level struct {
	names   []string // of the subcommand that opens it
	options map[string]option
	needs   [][]string // one option of each must be given
}

type option struct {
	takes takes
	value slot
}

type takes int

const (
	noValue takes = iota
	aValue
	attachedValue // optional, and only in the same word
)

// slot says what an operand or an option's value may be.
type slot struct {
	kind    kind
	pattern *regexp.Regexp // for patternKind
	repeats bool
}

type kind string

const (
	anyKind      kind = "<any>"
	pathKind     kind = "<path>"
	variableKind kind = "<variable>"
	formatKind   kind = "<format>"
	sedKind      kind = "<sed>"
	awkKind      kind = "<awk>"
	settingsKind kind = "<settings>"
	patternKind  kind = "<~>"

	// These take all the remaining arguments.
	restKind    kind = "..."
	testKind    kind = "<test>"
	commandKind kind = "<command>"
	xargsKind   kind = "<xargs>"
)

func (k kind) takesRest() bool {
	return k == restKind || k == testKind || k == commandKind || k == xargsKind
}

// ruleSet holds the rules of each program.
type ruleSet map[string][]*rule

var builtinRules = sync.OnceValue(func() ruleSet {
	set := ruleSet{}
	files, _ := fs.Glob(data, "data/reads/*.txt")
	for _, file := range files {
		for _, entry := range entries(file) {
			if err := set.add(entry); err != nil {
				panic(fmt.Sprintf("%s: %s: %v", file, entry[0], err))
			}
		}
	}
	return set
})

// entries returns the words of each entry of a data file. An indented line
// continues an entry, and `@name = words` defines a shorthand.
func entries(file string) [][]string {
	text, err := data.ReadFile(file)
	if err != nil {
		panic(err)
	}
	var out [][]string
	shorthands := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\n ", " ")) {
		var words []string
		for word := range strings.FieldsSeq(line) {
			if long, ok := shorthands[word]; ok {
				words = append(words, long...)
			} else {
				words = append(words, word)
			}
		}
		switch {
		case len(words) == 0 || words[0][0] == '#':
		case words[0][0] == '@' && len(words) > 2 && words[1] == "=":
			shorthands[words[0]] = words[2:]
		default:
			out = append(out, words)
		}
	}
	return out
}

func (set ruleSet) add(words []string) error {
	if len(words) == 0 {
		return errors.New("it is empty")
	}
	programs := strings.Split(words[0], "|")
	for _, name := range programs {
		if name != "[" && (!isName(name) || strings.Contains(name, "=") || syntax.IsKeyword(name)) {
			return fmt.Errorf("%q is not the name of a program", name)
		}
	}
	r := &rule{levels: []level{{options: map[string]option{}}}}
	for _, word := range words[1:] {
		if err := r.add(word); err != nil {
			return err
		}
	}
	for _, name := range programs {
		set[name] = append(set[name], r)
	}
	return nil
}

func isName(s string) bool { return s != "" && s[0] != '-' && s[0] != '@' && only(s, plain) }

func (r *rule) add(word string) error {
	if n := len(r.operands); n > 0 && (r.operands[n-1].repeats || r.operands[n-1].kind.takesRest()) {
		return fmt.Errorf("%q comes after %s, which takes all that is left", word, r.operands[n-1].kind)
	}
	switch {
	case word == "<whole>":
		r.whole = true
	case word[0] == '<' || word == string(restKind):
		operand, err := parseSlot(word)
		r.operands = append(r.operands, operand)
		return err
	case len(r.operands) > 0:
		return fmt.Errorf("%q must come before the operands", word)
	case word[0] == '-':
		_, err := r.addOptions(word)
		return err
	case word[0] == '(' && strings.HasSuffix(word, ")"):
		var need []string
		for choice := range strings.SplitSeq(word[1:len(word)-1], "|") {
			names, err := r.addOptions(choice)
			if err != nil {
				return err
			}
			need = append(need, names...)
		}
		last := &r.levels[len(r.levels)-1]
		last.needs = append(last.needs, need)
	default:
		names := strings.Split(word, "|")
		for _, name := range names {
			if !isName(name) {
				return fmt.Errorf("%q is not a subcommand, an option, <any> or ... (which allows all arguments)", word)
			}
		}
		r.levels = append(r.levels, level{names: names, options: map[string]option{}})
	}
	return nil
}

func (r *rule) addOptions(word string) ([]string, error) {
	o := option{value: slot{kind: anyKind}}
	name, value, valued := strings.Cut(word, "=")
	if valued {
		o.takes = aValue
	} else if short, ok := strings.CutSuffix(name, "?"); ok {
		name, o.takes = short, attachedValue
	}
	if !strings.HasPrefix(name, "-") || strings.Trim(name, "-") == "" || !only(name, letters+digits+"-_.") {
		return nil, fmt.Errorf("%q is not an option such as -v, -n= or --name=", word)
	}
	if value != "" {
		var err error
		if o.value, err = parseSlot(value); err != nil {
			return nil, err
		}
		if o.value.repeats || o.value.kind.takesRest() || o.value.kind == settingsKind {
			return nil, fmt.Errorf("%s cannot be the value of an option", value)
		}
	}
	names := []string{name}
	if !r.whole && name[1] != '-' {
		names = names[:0]
		for _, letter := range name[1:] {
			names = append(names, "-"+string(letter))
		}
	}
	for _, name := range names {
		r.levels[len(r.levels)-1].options[name] = o
	}
	return names, nil
}

func parseSlot(word string) (slot, error) {
	if word == string(restKind) {
		return slot{kind: restKind}, nil
	}
	name, repeats := strings.CutSuffix(word, "...")
	if strings.HasPrefix(name, "<~") && strings.HasSuffix(name, ">") {
		pattern, err := regexp.Compile("^(?:" + name[2:len(name)-1] + ")$")
		return slot{patternKind, pattern, repeats}, err
	}
	switch k := kind(name); k {
	case anyKind, pathKind, variableKind, formatKind, sedKind, awkKind, settingsKind, testKind, commandKind, xargsKind:
		return slot{kind: k, repeats: repeats}, nil
	default:
		return slot{}, fmt.Errorf("%q is not a kind of argument such as <any>, <any>... or <~regexp>", word)
	}
}
