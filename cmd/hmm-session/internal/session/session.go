// Package session is hmm-session: a filter that remembers the conversation
// passing through it, and the commands that look at what it has kept.
package session

import (
	"context"
	"io"
	"runtime/debug"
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
	operands, err := app.Parse(args, std.Out)
	switch {
	case err != nil:
		return err
	case len(operands) == 0 && term.IsTerminal(std.In):
		return cli.Usagef("expected events on stdin, or a command; see hmm-session --help")
	case len(operands) == 0:
		return filter(ctx, c.key, std.In, std.Out)
	}
	debug.SetGCPercent(400) // a command keeps most of what it reads, and soon ends
	if c.session, err = state.Open(c.key); err != nil {
		return err
	}
	if c.store, err = transcript.Open(); err != nil {
		return err
	}
	return c.run(ctx, operands[0], operands[1:])
}

func (c *command) run(ctx context.Context, verb string, rest []string) error {
	if c.olderThan != 0 && verb != "clear" {
		return cli.Usagef("--older-than goes only with clear")
	}
	switch n := len(rest); {
	case verb == "show" && n == 0:
		id, err := c.session.Thread()
		if id == "" {
			return err
		}
		return c.print(id)
	case verb == "reset" && n == 0:
		return c.session.Reset()
	case verb == "save" && n == 1 && validID(rest[0]):
		return c.session.Save(rest[0])
	case verb == "resume" && n == 1:
		return c.resume(rest[0])
	case verb == "path" && n == 0:
		return c.print(c.session.Path())
	case verb == "list" && n == 0:
		return c.list()
	case verb == "search" && strings.TrimSpace(strings.Join(rest, "")) != "":
		return c.search(ctx, rest)
	case (verb == "log" || verb == "locate") && n <= 1:
		return c.log(strings.Join(rest, ""), verb == "locate")
	case verb == "usage" && n == 0:
		return c.usage()
	case verb == "delete" && n > 0:
		return c.delete(ctx, rest)
	case verb == "clear" && n == 0:
		return c.clear(ctx)
	default:
		return cli.Usagef("cannot %s; see hmm-session --help for the commands and their operands", term.QuoteAll(append([]string{verb}, rest...)...))
	}
}

// validID admits what can be handed to a source as one plain argument.
func validID(id string) bool {
	return id != "" && len(id) <= 128 && id[0] != '-' && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' })
}

func (c *command) print(line string) error {
	_, err := io.WriteString(c.Out, term.Safe(line)+"\n")
	return cli.WriteError(err)
}
