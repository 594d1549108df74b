// Package view declares how a turn is shown, for hmm and hmm-render alike.
package view

import (
	"hmm/pipeline/cli"
	"hmm/pipeline/term"
)

// Detail is how much of a turn is shown.
type Detail int

// The levels of detail.
const (
	Normal Detail = iota
	Quiet
	Verbose
)

// Options are the renderer's flags.
type Options struct {
	Detail            Detail
	JSON, Final, Code bool
	Color             term.ColorMode
	NoSpinner         bool
}

// Declare adds the flags to app.
func (o *Options) Declare(app *cli.App) *cli.Group {
	g := app.Group("Output")
	cli.Switch(g, &o.Detail, Quiet, "-q --quiet", "Print only the assistant's messages").Setting()
	cli.Switch(g, &o.Detail, Verbose, "-v --verbose", "Add output, reasoning and Codex's diagnostics").Setting()
	g.Bool(&o.Final, "--final", "Print only the last message of a turn")
	g.Bool(&o.Code, "--code", "Print only the code blocks of that message")
	g.Bool(&o.JSON, "--json", "Print Codex's JSON Lines unchanged")
	DeclareColor(g, &o.Color).Setting()
	cli.Switch(g, &o.Color, term.Never, "--no-color", "The same as --color never")
	g.Bool(&o.NoSpinner, "--no-spinner", "Do not show the thinking indicator").Setting()
	return g
}

// Check refuses flags that contradict each other.
func (o *Options) Check() error {
	if o.JSON && (o.Final || o.Code) {
		return cli.Usagef("--json prints every event, so it cannot go with --final or --code")
	}
	return nil
}

// DeclareColor adds --color to g.
func DeclareColor(g *cli.Group, mode *term.ColorMode) *cli.Flag {
	*mode = term.Auto
	return cli.Choice(g, mode, "--color WHEN", "auto, always or never", term.Auto, term.Always, term.Never)
}
