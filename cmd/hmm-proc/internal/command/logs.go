package command

import (
	"cmp"
	"context"
	"errors"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/ops"
	"hmm/cmd/hmm-proc/internal/output"
	"hmm/pipeline/cli"
)

// logs prints the named processes, or all that have a log, merged by time.
func (c *call) logs(ctx context.Context, _ api.Op) error {
	if len(c.Names) != 1 && (c.After != nil || c.SessionID != "") {
		return cli.Usagef("a cursor belongs to one log; give one name")
	}
	if c.follow && c.Context > 0 {
		return cli.Usagef("--context does not go with --follow; pipe into grep -C instead")
	}
	s := &screen{call: c, named: len(c.Names) != 1, errs: c.std.Out}
	if len(c.Names) == 0 {
		listed, err := ops.Do(ctx, api.List, c.Args)
		if err != nil {
			return err
		}
		for _, p := range listed.Processes {
			if p.State != api.NotStarted {
				c.Names = append(c.Names, p.Name)
			}
		}
		if len(c.Names) == 0 {
			return api.NotFound.Errorf("nothing has been started here; try `hmm-proc up`")
		}
	}
	var first []api.Reply
	for _, name := range c.Names {
		reply, err := ops.Do(ctx, api.Logs, c.logsOf(name))
		if err != nil {
			return err
		}
		first = append(first, reply)
	}
	if err := s.show(first...); err != nil {
		return err
	}
	if !c.follow {
		err := s.close()
		if first[0].More && !c.json {
			c.warn("there is more; go on with --after-cursor %d", first[0].Next)
		}
		return err
	}
	var from []position
	for _, reply := range first {
		from = append(from, position{reply.Process.Name, reply.SessionID, reply.Next})
	}
	return s.follow(ctx, from, nil)
}

func (c *call) logsOf(name string) ops.Args {
	a := c.Args
	a.Names, a.LimitBytes = []string{name}, cmp.Or(a.LimitBytes, output.Capacity)
	return a
}

// position is a place in a log.
type position struct {
	name, session string
	cursor        int64
}

// follow prints what comes after the positions, until the processes are removed,
// or until done accepts one whose log has been read to its end.
func (s *screen) follow(ctx context.Context, from []position, done func(api.Process) bool) error {
	defer s.close()
	ctx, cancel := cli.WhileRead(ctx, s.std.Out)
	defer cancel()
	replies, ends := make(chan api.Reply), make(chan error, len(from))
	for _, at := range from {
		go func() { ends <- s.poll(ctx, at, replies) }()
	}
	for left := len(from); left > 0; {
		select {
		case reply := <-replies:
			if len(reply.Entries) > 0 || reply.Dropped > 0 {
				if err := s.show(reply); err != nil {
					return err
				}
			}
			if done != nil && !reply.More && done(*reply.Process) {
				return nil
			}
		case err := <-ends:
			if e, ok := errors.AsType[*api.Error](err); !ok || e.Code != api.NotFound && e.Code != api.CursorStale {
				return err
			}
			left--
		}
	}
	return nil
}

// poll asks again and again, each time for what the daemon holds back until it is there.
func (s *screen) poll(ctx context.Context, at position, replies chan<- api.Reply) error {
	a := s.logsOf(at.name)
	a.After, a.SessionID, a.Tail, a.Manifest = &at.cursor, at.session, 0, ""
	plan, err := ops.Prepare(ctx, api.Logs, a)
	for err == nil {
		var reply api.Reply
		if reply, err = plan.Run(ctx); err == nil {
			// A snapshot that is older than the page may not show an exit that the page has.
			plan.After, plan.Follow = new(reply.Next), reply.Next == reply.Process.Cursor
			select {
			case replies <- reply:
			case <-ctx.Done():
			}
		}
	}
	return err
}
