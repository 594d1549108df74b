// Package session is hmm-session: a filter that remembers the conversation
// passing through it, and the commands that look at what it has kept.
package session

import (
	"context"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"hmm/cmd/hmm-session/internal/transcript"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
	"hmm/pipeline/view"
)

const about = `
Usage: hmm-session [FLAG...] [COMMAND]

With no command, copy events from stdin to stdout, saving their thread's id for
this terminal and keeping a transcript. An ID may be a unique prefix.

This terminal's thread:
  show             Print its id, or nothing
  reset            Forget it
  save ID          Make ID the thread
  resume ID        The same for a stored conversation, under its host
  path             Print the file that holds the id

Stored conversations:
  list             List them
  search WORD...   Find the turns that hold all the words
  log [ID]         Print a transcript, for hmm-render
  locate [ID]      Print the file of a transcript
  usage            Count tokens by day and model
  delete ID...     Delete some
  clear            Delete all, or those --older-than`

// command is one run of hmm-session with operands.
type command struct {
	cli.Streams
	key            state.Key
	json, all, yes bool
	color          term.ColorMode
	olderThan      time.Duration

	session state.Session
	store   transcript.Store
}

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	c := &command{Streams: std}
	app := cli.App{Name: "hmm-session", About: about}
	g := app.Group("Whose thread")
	c.key.DeclareSession(g)
	g.String(&c.key.Host, "--host HOST", "The one about this host")
	g.String(&c.key.Provider, "--provider NAME", "The one with this provider")
	g = app.Group("Tables")
	g.Bool(&c.json, "--json", "Print JSON Lines")
	g.Bool(&c.all, "--all", "On a terminal, show more than the newest 20")
	view.DeclareColor(g, &c.color)
	g = app.Group("Deleting")
	g.Duration(&c.olderThan, "--older-than AGE", "Clear only what is older, as in 30d")
	g.Bool(&c.yes, "-y --yes", "Do not ask")
	words, err := app.Parse(args, std.Out)
	switch {
	case err != nil:
		return err
	case len(words) == 0 && term.IsTerminal(std.In):
		return cli.Usagef("expected events on stdin, or a command; see hmm-session --help")
	case len(words) == 0:
		return filter(ctx, c.key, std.In, std.Out)
	}
	debug.SetGCPercent(400) // a command keeps most of what it reads, and soon ends
	if c.session, err = state.Open(c.key); err != nil {
		return err
	}
	if c.store, err = transcript.Open(); err != nil {
		return err
	}
	return c.run(ctx, words[0], words[1:])
}

// verb is a command, with the number of operands that it takes.
type verb struct {
	name, operands string
	least, most    int
	do             func() error
}

func (c *command) verbs(ctx context.Context, rest []string) []verb {
	const many = math.MaxInt
	id := strings.Join(rest, "") // where there is at most one
	return []verb{
		{"show", "", 0, 0, c.show},
		{"reset", "", 0, 0, c.session.Reset},
		{"save", "ID", 1, 1, func() error { return c.save(id) }},
		{"resume", "ID", 1, 1, func() error { return c.resume(id) }},
		{"path", "", 0, 0, func() error { return c.print(c.session.Path()) }},
		{"list", "", 0, 0, c.list},
		{"search", "WORD...", 1, many, func() error { return c.search(ctx, rest) }},
		{"log", "[ID]", 0, 1, func() error { return c.log(id, false) }},
		{"locate", "[ID]", 0, 1, func() error { return c.log(id, true) }},
		{"usage", "", 0, 0, c.usage},
		{"delete", "ID...", 1, many, func() error { return c.delete(ctx, rest) }},
		{"clear", "", 0, 0, func() error { return c.clear(ctx) }},
	}
}

func (c *command) run(ctx context.Context, name string, rest []string) error {
	verbs := c.verbs(ctx, rest)
	at := slices.IndexFunc(verbs, func(v verb) bool { return v.name == name })
	if at < 0 {
		return cli.Usagef("unknown command %s; hmm-session --help lists them", term.Quote(name))
	}
	switch v := verbs[at]; {
	case len(rest) > v.most || v.least > 0 && strings.TrimSpace(strings.Join(rest, "")) == "":
		return cli.Usagef("expected: %s", strings.TrimSpace(name+" "+v.operands))
	case c.olderThan != 0 && name != "clear":
		return cli.Usagef("--older-than goes only with clear")
	default:
		return v.do()
	}
}

func (c *command) show() error {
	id, err := c.session.Thread()
	if id == "" {
		return err
	}
	return c.print(id)
}

func (c *command) save(id string) error {
	if !validID(id) {
		return cli.Usagef("%s is not a thread's id", term.Quote(id))
	}
	return c.session.Save(id)
}

// validID admits what can be handed to a source as one plain argument.
func validID(id string) bool {
	return id != "" && len(id) <= 128 && id[0] != '-' && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' })
}

func (c *command) print(line string) error {
	_, err := io.WriteString(c.Out, term.Safe(line)+"\n")
	return cli.WriteError(err)
}
