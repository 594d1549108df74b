// Package session is hmm-session: a filter that remembers the conversation
// passing through it, and the commands that look at what it has kept.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"hmm/cmd/hmm-session/internal/transcript"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

const about = `
Usage: hmm-session [FLAG...] [COMMAND]

With no command, copy events from stdin to stdout, saving their thread's id for
this terminal and keeping a transcript.

Commands:
  show       Print the thread's id, or nothing
  reset      Forget the thread
  save ID    Make ID the thread
  path       Print the file that holds the id
  list       List the conversations
  log [ID]   Print a transcript, for hmm-render`

// Run is the command.
func Run(ctx context.Context, args []string, std cli.Streams) error {
	var key state.Key
	app := cli.App{Name: "hmm-session", About: about}
	g := app.Group("Whose thread")
	key.DeclareSession(g)
	g.String(&key.Host, "--host HOST", "The one about this host")
	g.String(&key.Provider, "--provider NAME", "The one with this provider")
	operands, err := app.Parse(args, std.Out)
	if err != nil {
		return err
	}
	if len(operands) == 0 {
		if term.IsTerminal(std.In) {
			return cli.Usagef("expected events on stdin, or a command; see hmm-session --help")
		}
		return filter(ctx, key, std.In, std.Out)
	}

	session, err := state.Open(key)
	if err != nil {
		return err
	}
	switch command, rest := operands[0], operands[1:]; {
	case command == "show" && len(rest) == 0:
		id, err := session.Thread()
		if id == "" {
			return err
		}
		return printLine(std.Out, id)
	case command == "reset" && len(rest) == 0:
		return session.Reset()
	case command == "save" && len(rest) == 1:
		if !validID(rest[0]) {
			return cli.Usagef("%q is not a thread id", rest[0])
		}
		return session.Save(rest[0])
	case command == "path" && len(rest) == 0:
		return printLine(std.Out, session.Path())
	case command == "list" && len(rest) == 0:
		return list(ctx, std.Out)
	case command == "log" && len(rest) <= 1:
		return printLog(session, strings.Join(rest, ""), std.Out)
	default:
		return cli.Usagef("%s: expected show, reset, save ID, path, list or log [ID]", term.QuoteAll(operands...))
	}
}

// validID admits what can be handed to a source as one plain argument.
func validID(id string) bool {
	return id != "" && len(id) <= 128 && id[0] != '-' && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' })
}

func printLine(out io.Writer, line string) error {
	_, err := io.WriteString(out, term.Safe(line)+"\n")
	return cli.WriteError(err)
}

func list(ctx context.Context, out *os.File) error {
	all, err := transcript.List(ctx)
	if err != nil {
		return err
	}
	rows := make([][]string, len(all))
	for i, s := range all {
		rows[i] = []string{s.Thread, term.Age(s.Last), s.Host, strconv.Itoa(s.Turns), strconv.FormatInt(s.Tokens, 10), s.Prompt}
	}
	return table.Print(out, term.Auto.Palette(out), []table.Column{
		{Title: "ID", Align: table.Left}, {Title: "AGE", Align: table.Right}, {Title: "HOST", Align: table.Left},
		{Title: "TURNS", Align: table.Right}, {Title: "TOKENS", Align: table.Right}, {Title: "PROMPT", Align: table.Left},
	}, rows)
}

func printLog(session state.Session, id string, out io.Writer) (err error) {
	if id == "" {
		if id, err = session.Thread(); err != nil {
			return err
		}
	}
	if id == "" {
		return errors.New("no active thread; give an id from `hmm-session list`")
	}
	path, err := transcript.Path(id)
	if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("no transcript of %s (%w); see `hmm-session list`", id, cli.Reason(err))
	}
	defer f.Close()
	_, err = io.Copy(out, f)
	return cli.WriteError(err)
}
