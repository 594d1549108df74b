package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"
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
	// Brief lists the flags without their help, which is left to the manual.
	Brief bool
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

// scalar declares a flag with one value, whose default is what *target holds now.
func scalar[T comparable](g *Group, target *T, spec, help string, parse func(string) (T, error)) *Flag {
	initial := *target
	set := func(s string) (err error) {
		*target, err = parse(s)
		return err
	}
	current := func() []string { return []string{fmt.Sprint(*target)} }
	f := g.add(spec, help, set, func() []string {
		if *target == initial {
			return nil
		}
		return current()
	})
	f.current = current
	return f
}

// Switch declares a flag without a value that sets *target. Of several
// switches with one target, the last on the line wins.
func Switch[T comparable](g *Group, target *T, value T, spec, help string) *Flag {
	set := func(string) error {
		*target = value
		return nil
	}
	f := g.add(spec, help, set, func() []string {
		if *target != value {
			return nil
		}
		return []string{""}
	})
	initial := *target
	f.reset = func() {
		if *target == value {
			*target = initial
		}
	}
	return f
}

// Choice declares a flag whose value is one of a few words.
func Choice[T ~string](g *Group, target *T, spec, help string, choices ...T) *Flag {
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	f := scalar(g, target, spec, help, func(s string) (T, error) {
		if !slices.Contains(words, s) {
			return *target, fmt.Errorf("%q is not one of %s", s, strings.Join(words, ", "))
		}
		return T(s), nil
	})
	f.Choices = words
	return f
}

// Bool declares a switch that turns *target on.
func (g *Group) Bool(target *bool, spec, help string) *Flag {
	return Switch(g, target, true, spec, help)
}

// String declares a flag with a text value.
func (g *Group) String(target *string, spec, help string) *Flag {
	return scalar(g, target, spec, help, func(s string) (string, error) { return s, nil })
}

// Checked declares a flag with a text value that check must accept.
func (g *Group) Checked(target *string, spec, help string, check func(string) error) *Flag {
	return scalar(g, target, spec, help, func(s string) (string, error) { return s, check(s) })
}

// Int declares a flag with a whole number.
func (g *Group) Int(target *int, spec, help string) *Flag {
	return scalar(g, target, spec, help, func(s string) (int, error) {
		n, err := strconv.Atoi(s)
		if err != nil || n < 0 {
			return 0, fmt.Errorf("%q is not a whole number", s)
		}
		return n, nil
	})
}

// Duration declares a flag with a length of time. A bare number is seconds, as
// for timeout(1).
func (g *Group) Duration(target *time.Duration, spec, help string) *Flag {
	return scalar(g, target, spec, help, func(s string) (time.Duration, error) {
		if _, err := strconv.ParseFloat(s, 64); err == nil {
			s += "s"
		}
		d, err := str2duration.ParseDuration(s)
		if err != nil || d < 0 {
			return 0, errors.New("expected a duration such as 30s, 5m or 2d")
		}
		return d, nil
	})
}

// Strings declares a flag that can be repeated.
func (g *Group) Strings(target *[]string, spec, help string) *Flag {
	set := func(s string) error {
		*target = append(*target, s)
		return nil
	}
	f := g.add(spec, help, set, func() []string { return *target })
	f.List, f.current, f.reset = true, f.values, func() { *target = nil }
	return f
}
