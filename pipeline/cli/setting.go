package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Setting gives a flag a variable and a config key, both named after it:
// --model, HMM_MODEL, model. A switch --no-stream is the setting stream = false.
func (f *Flag) Setting() *Flag {
	f.setting = true
	return f
}

// Key returns the flag's name in a config file.
func (f *Flag) Key() string {
	return strings.ReplaceAll(strings.TrimPrefix(f.Names[0], "no-"), "-", "_")
}

// Variable returns the flag's name in the environment.
func (f *Flag) Variable() string { return "HMM_" + strings.ToUpper(f.Key()) }

// Secret reports whether the value is a credential.
func (f *Flag) Secret() bool { return SecretVariable(f.variable) }

// SecretVariable reports whether a variable of this name holds a credential.
func SecretVariable(name string) bool { return strings.HasSuffix(name, "_API_KEY") }

func (f *Flag) inverted() bool { return strings.HasPrefix(f.Names[0], "no-") }

// Current returns the values in force, as a config file would give them.
func (f *Flag) Current() []string {
	if f.Value == "" {
		return []string{fmt.Sprint((f.values() != nil) != f.inverted())}
	}
	return f.current()
}

// Settings returns the flags that are settings.
func (a *App) Settings() (settings []*Flag) {
	for _, g := range a.groups {
		for _, f := range g.Flags {
			if f.setting {
				settings = append(settings, f)
			}
		}
	}
	return settings
}

// Flags returns the flags that the help shows.
func (a *App) Flags() (flags []*Flag) {
	for _, g := range a.groups {
		if g.Title != "" {
			flags = append(flags, g.Flags...)
		}
	}
	return flags
}

// Apply gives a setting its values from source, in place of any that it had.
func (a *App) Apply(f *Flag, source string, values ...string) error {
	return a.track(f, source, func() error {
		if f.List {
			f.reset()
		} else if len(values) != 1 {
			return errors.New("expected one value, not a list")
		}
		for _, value := range values {
			if err := f.assign(value); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *Flag) assign(value string) error {
	if f.Value != "" {
		return f.set(value)
	}
	on := slices.Contains([]string{"true", "1", "yes", "on"}, strings.ToLower(value))
	if !on && !slices.Contains([]string{"false", "0", "no", "off"}, strings.ToLower(value)) {
		return fmt.Errorf("expected true or false, not %q", value)
	}
	if on != f.inverted() {
		return f.set("")
	}
	f.reset()
	return nil
}

// track runs change, and notes source on f and on each setting that changed
// with it: --no-color changes color.
func (a *App) track(f *Flag, source string, change func() error) error {
	settings := a.Settings()
	before := make([][]string, len(settings))
	for i, s := range settings {
		before[i] = s.values()
	}
	err := change()
	for i, s := range settings {
		if !slices.Equal(before[i], s.values()) {
			s.Source = source
		}
	}
	f.Source = source
	return err
}

// readEnv reads the variables. A stage reads only those that were named with
// Env: hmm hands it the others as flags.
func (a *App) readEnv(f *Flag) error {
	variable := f.variable
	if variable == "" && f.setting && a.Configure != nil {
		variable = f.Variable()
	}
	value := os.Getenv(variable)
	if value == "" {
		return nil
	}
	values := []string{value}
	if f.List {
		values = strings.Split(value, ",")
	}
	if err := a.Apply(f, variable, values...); err != nil {
		return Usagef("%s: %w", variable, err)
	}
	return nil
}

// addOpposites lets a flag undo a switch that is set in the config: --no-quiet, --stream.
func (a *App) addOpposites() {
	for _, f := range a.Settings() {
		if name, was := strings.CutPrefix(f.Names[0], "no-"); f.Value == "" {
			if !was {
				name = "no-" + name
			}
			a.Group("").add("--"+name, "", func(string) error { f.reset(); return nil }, func() []string { return nil })
		}
	}
}
