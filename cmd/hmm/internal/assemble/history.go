package assemble

import (
	"context"
	"slices"
	"strings"

	"hmm/pipeline/cli"
)

const historyAbout = `
Usage: hmm /history [--all] [--json]         list the conversations
       hmm /history show [ID] [FLAG...]      replay one; no ID means this terminal's
       hmm /history search WORD...           find the turns that hold all the words
       hmm /history resume ID                continue one in this terminal
       hmm /history delete ID... [--yes]
       hmm /history clear [--older-than 30d] [--yes]

An ID may be a unique prefix. These flags are for show.`

var historyVerbs = []string{"list", "show", "search", "resume", "delete", "clear"}

// history hands the work to hmm-session, which owns the store.
func (c *call) history(ctx context.Context, args []string) error {
	verb := "list"
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		verb, args = args[0], args[1:]
	}
	switch {
	case !slices.Contains(historyVerbs, verb):
		return cli.Usagef("/history %s: expected one of %s", verb, strings.Join(historyVerbs, ", "))
	case verb == "show" || len(args) == 1 && (args[0] == "--help" || args[0] == "-h"):
		return c.replay(ctx, args)
	default:
		return becomeStage("hmm-session", c.keyArgs(), slices.Concat(c.tableFlags(), []string{verb}, args)...)
	}
}

func (c *call) replay(ctx context.Context, args []string) error {
	app := cli.App{Name: "hmm /history", About: historyAbout}
	flags := app.Group("Output")
	flags.Flags = c.renderFlags.Flags
	ids, err := app.Parse(args, c.Out)
	if err != nil {
		return err
	}
	if len(ids) > 1 {
		return cli.Usagef("/history show takes one id")
	}
	path, err := c.askSession(ctx, append([]string{"locate", "--"}, ids...)...)
	if err != nil {
		return err
	}
	return becomeStage("hmm-render", cli.Forward(flags), "--", strings.TrimSuffix(path, "\n"))
}
