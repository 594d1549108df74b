package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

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
