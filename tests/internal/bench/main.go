// Command bench times hmm beside a peer or a floor, in the same run, and prints
// the ratios as a Markdown table. Each file of this package is one suite.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hmm/tests/internal/rig"
)

type suite struct {
	name string
	run  func(*bench)
}

var suites = []suite{
	{"turn", turn},
	{"stream", stream},
	{"render", render},
	{"remote", remote},
	{"agent", agent},
	{"commands", commands},
	{"shell", integration},
	{"history", history},
	{"proc", procSuite},
}

// bench is what a suite measures with.
type bench struct {
	rig.Build
	empty, peak string // the programs of those names
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(names []string) (err error) {
	var known []string
	for _, s := range suites {
		known = append(known, s.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no suite %s; there are %v", name, known)
		}
	}
	build, err := rig.NewBuild()
	defer os.RemoveAll(build.Dir)
	b := &bench{build, filepath.Join(build.Dir, "empty"), filepath.Join(build.Dir, "peak")}
	if err := errors.Join(err, rig.GoBuild(b.empty, "./tests/internal/bench/empty", false), rig.GoBuild(b.peak, "./tests/internal/bench/peak", false)); err != nil {
		return err
	}
	fmt.Println("| What | hmm | Beside | Its time | Ratio | Target | Peak memory |\n|---|--:|---|--:|--:|--:|--:|")
	for _, s := range suites {
		if len(names) == 0 || slices.Contains(names, s.name) {
			err = errors.Join(err, b.runSuite(s))
		}
	}
	return err
}

// failure ends a suite, and lets the others run.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (b *bench) runSuite(s suite) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			err = fmt.Errorf("%s: %w", s.name, p.error)
		default:
			panic(p)
		}
	}()
	s.run(b)
	return nil
}

// fakeHome and realHome return a user with the fake or the real Codex. Close it after.
func (b *bench) fakeHome() *rig.Home { return must(b.NewHome(b.Fake)) }
func (b *bench) realHome() *rig.Home { return must(b.NewHome(must(rig.Codex(rig.NewCodex)))) }

func (b *bench) bin(name string) string { return filepath.Join(b.Bin, name) }
