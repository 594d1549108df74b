package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"hmm/cmd/hmm-session/internal/transcript"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
)

func (c *command) log(id string, onlyPath bool) (err error) {
	if id == "" {
		if id, err = c.session.Thread(); err != nil {
			return err
		} else if id == "" {
			return errors.New("no active thread; give an id from `hmm /history`")
		}
	}
	name, err := c.store.Find(id)
	if err != nil {
		return err
	}
	if onlyPath {
		_, err := io.WriteString(c.Out, c.store.Path(name)+"\n")
		return cli.WriteError(err)
	}
	f, err := os.Open(c.store.Path(name))
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(c.Out, f)
	return cli.WriteError(err)
}

// resume attaches a conversation under the host that it was about, so that what
// was said of one machine is never taken to be about another.
func (c *command) resume(id string) error {
	name, err := c.store.Find(id)
	if err != nil {
		return err
	}
	id = state.Unescape(name)
	err = c.store.Read(name, func(e *event.Event) {
		if e.Turn != nil {
			c.key.Host = e.Turn.Host
		} else if e.Type == event.ThreadStarted && validID(e.ThreadID) {
			id = e.ThreadID
		}
	})
	if err != nil {
		return err
	}
	session, err := state.Open(c.key)
	if err == nil {
		err = session.Save(id)
	}
	if err == nil && c.key.Host != "" {
		fmt.Fprintln(c.Err, "continue it with: hmm --host", term.SafeLine(term.Quote(c.key.Host)))
	}
	return err
}

func (c *command) delete(ctx context.Context, ids []string) error {
	var names []string
	for _, id := range ids {
		name, err := c.store.Find(id)
		if err != nil {
			return err
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return c.remove(ctx, slices.Compact(names))
}

func (c *command) clear(ctx context.Context) error {
	all, err := c.store.List()
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(kept *transcript.Conversation) bool {
		return c.olderThan != 0 && time.Since(kept.Last) < c.olderThan
	})
	names := make([]string, len(all))
	for i, old := range all {
		names[i] = old.Name
	}
	return c.remove(ctx, names)
}

func (c *command) remove(ctx context.Context, names []string) error {
	what := fmt.Sprintf("%d conversations", len(names))
	switch len(names) {
	case 0:
		fmt.Fprintln(c.Err, "nothing to delete")
		return nil
	case 1:
		what = "conversation " + names[0]
	}
	if !c.yes {
		tty, err := term.Open()
		if err != nil {
			return fmt.Errorf("nothing was deleted: %w; pass --yes", err)
		}
		defer tty.Close()
		if yes, _ := term.Confirm(ctx, tty, "Delete "+term.Safe(what)+"?"); !yes {
			return errors.New("nothing was deleted")
		}
	}
	if err := c.store.Delete(names...); err != nil {
		return err
	}
	fmt.Fprintf(c.Err, "deleted %s; Codex keeps its own copy, under ~/.codex/sessions (or $CODEX_HOME)\n", term.Safe(what))
	return nil
}
