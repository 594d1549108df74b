package cli

import (
	"fmt"
	"os"
	"strings"
)

// Flag is one option. It is declared by a spec as the help shows it, such as
// "-m --model MODEL", and can be both read from argv and written back to it.
type Flag struct {
	Names []string // the long name, then its aliases, without dashes
	Short rune
	Value string // the placeholder; empty for a switch
	Help  string

	Choices []string // the only values, if they are few
	List    bool     // it can be repeated
	// Source is where the value came from: FromFlag, a variable or a file. It is empty for the default.
	Source string

	variable         string
	private, setting bool
	set              func(string) error
	reset            func()
	values           func() []string // nil while the flag has its default
	current          func() []string
}

// FromFlag is the Source of a value from the command line.
const FromFlag = "flag"

// Env makes the flag a setting whose variable a stage reads too.
func (f *Flag) Env(variable string) *Flag {
	f.variable, f.setting = variable, true
	return f
}

// Private hands the flag to a child in its variable, since anyone can read an argv.
func (f *Flag) Private() { f.private = true }

// flagValue presents a Flag to kingpin. Being cumulative lets the last of a
// repeated flag win, so that an alias can be overridden.
type flagValue struct {
	*Flag
	app *App
}

func (v flagValue) String() string     { return "" }
func (v flagValue) IsCumulative() bool { return true }
func (v flagValue) IsBoolFlag() bool   { return v.Value == "" }
func (v flagValue) Set(s string) error {
	if v.Secret() {
		return fmt.Errorf("--%s: anyone can read a command line; set %s, or %s in the config file", v.Names[0], v.Variable(), v.Key())
	}
	if v.List && v.Source != FromFlag {
		v.reset()
	}
	if err := v.app.track(v.Flag, FromFlag, func() error { return v.set(s) }); err != nil {
		return fmt.Errorf("--%s: %w", v.Names[0], err)
	}
	return nil
}

// Group is a set of flags under one heading of the help.
type Group struct {
	Title string
	Flags []*Flag
}

// Argv is what a child needs in order to see the same options.
type Argv struct{ Args, Env []string }

// Forward returns the flags of the groups that differ from their defaults.
func Forward(groups ...*Group) (argv Argv) {
	for _, g := range groups {
		for _, f := range g.Flags {
			if f.values() == nil && os.Getenv(f.variable) != "" { // or the child would undo an override
				argv.Env = append(argv.Env, f.variable+"=")
			}
			for _, value := range f.values() {
				switch {
				case f.private:
					argv.Env = append(argv.Env, f.variable+"="+value)
				case f.Value == "":
					argv.Args = append(argv.Args, "--"+f.Names[0])
				default:
					argv.Args = append(argv.Args, "--"+f.Names[0]+"="+value)
				}
			}
		}
	}
	return argv
}

func (g *Group) add(spec, help string, set func(string) error, values func() []string) *Flag {
	f := &Flag{Help: help, set: set, values: values}
	for word := range strings.FieldsSeq(spec) {
		switch {
		case strings.HasPrefix(word, "--"):
			f.Names = append(f.Names, word[2:])
		case strings.HasPrefix(word, "-"):
			f.Short = rune(word[1])
		default:
			f.Value = word
		}
	}
	g.Flags = append(g.Flags, f)
	return f
}
