package supervisor

import (
	"context"
	"slices"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/ports"
)

// orphanPoll is how often a wait looks whether an orphan is still there.
const orphanPoll = 100 * time.Millisecond

// list is also status. It looks for ports only when asked about a name or a port.
func (s *Supervisor) list(ctx context.Context, r api.Request) (api.Reply, error) {
	all := []api.Process{}
	var groups []int
	s.mu.Lock()
	for _, p := range s.where(named(r)) {
		all = append(all, *p.snapshot())
		if p.state.Alive() && (r.Port != 0 || r.Op == api.Status && len(r.Names) > 0) {
			groups = append(groups, p.launch.group.PID)
		}
	}
	s.mu.Unlock()
	seen := ports.Inspect(ctx, groups)
	for i := range all {
		all[i].Ports = seen[all[i].PID]
	}
	if r.Port == 0 {
		return api.Reply{Processes: all}, nil
	}
	reply := api.Reply{Processes: []api.Process{}}
	for _, p := range all {
		if p.Ports == nil {
			continue
		}
		p.Ports.Listeners = slices.DeleteFunc(p.Ports.Listeners, func(l api.Listener) bool { return l.Port != r.Port })
		if len(p.Ports.Listeners) > 0 {
			reply.Processes = append(reply.Processes, p)
		} else if p.Ports.State != api.Available {
			reply.Incomplete = append(reply.Incomplete, p)
		}
	}
	return reply, nil
}

// reading returns the process whose log a request reads, and its newest launch.
func (s *Supervisor) reading(r api.Request) (*process, *launch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.one(r)
	if err != nil {
		return nil, nil, err
	}
	return p, p.launch, p.log.CheckCursor(r.Query)
}

func (s *Supervisor) describe(p *process) *api.Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return p.snapshot()
}

func (s *Supervisor) logs(ctx context.Context, r api.Request) (api.Reply, error) {
	p, _, err := s.reading(r)
	if err != nil {
		return api.Reply{}, err
	}
	if r.Follow && r.After != nil {
		if !s.ledger.writable {
			return api.Reply{}, api.Unavailable.Errorf("no daemon is running, so %s has no output to follow; restart it", p.name)
		}
		select {
		case <-p.log.Beyond(*r.After):
		case <-p.removed:
		case <-ctx.Done():
		}
	}
	// Taken first: if it says that the process has ended, the log is whole.
	shot := s.describe(p)
	page, err := p.log.Read(r.Query)
	return api.Reply{Page: page, Process: shot}, err
}

// wait waits for a line that matches or, given no pattern, for the end of the newest launch.
func (s *Supervisor) wait(ctx context.Context, r api.Request) (api.Reply, error) {
	p, l, err := s.reading(r)
	if err != nil {
		return api.Reply{}, err
	}
	pattern, err := api.Pattern(r.Match)
	if err != nil {
		return api.Reply{}, err
	}
	var found <-chan api.Entry
	if pattern != nil {
		after := l.cursor
		if r.After != nil {
			after = *r.After
		}
		var unwatch func()
		found, unwatch = p.log.Watch(pattern, after)
		defer unwatch()
	}
	var poll <-chan time.Time
	if l.orphan {
		poll = time.Tick(orphanPoll)
	}
	answer := func(outcome api.Outcome, next int64, entries ...api.Entry) (api.Reply, error) {
		page := &api.Page{SessionID: p.log.ID, Next: next, Entries: append([]api.Entry{}, entries...)}
		return api.Reply{Outcome: outcome, Page: page, Process: s.describe(p)}, nil
	}
	for limit := time.After(r.Timeout); ; {
		outcome := api.TimedOut
		select {
		case entry := <-found:
			return answer(api.Matched, entry.Cursor, entry)
		case <-poll:
			s.sweep()
			continue
		case <-ctx.Done():
			return api.Reply{}, ctx.Err()
		case <-limit:
		case <-l.done:
		}
		if len(found) > 0 {
			entry := <-found
			return answer(api.Matched, entry.Cursor, entry)
		}
		if isClosed(l.done) {
			if outcome = api.HasExited; pattern != nil {
				outcome = api.ExitedBeforeMatch
			}
		}
		return answer(outcome, p.log.Last())
	}
}

func (s *Supervisor) history(_ context.Context, r api.Request) (api.Reply, error) {
	pattern, err := api.Pattern(r.Match)
	if err != nil {
		return api.Reply{}, err
	}
	s.mu.Lock()
	all := s.events // only ever appended to
	s.mu.Unlock()
	picked := []api.Event{}
	for _, e := range all {
		if e.root == r.Root && (len(r.Names) == 0 || slices.Contains(r.Names, e.Name)) && (e.Failed || !r.Failed) && !e.Time.Before(r.Since) &&
			(pattern == nil || slices.ContainsFunc([]string{e.Name, e.Kind, e.Detail}, pattern.MatchString)) {
			picked = append(picked, e.Event)
		}
	}
	return api.Reply{Events: picked[max(0, len(picked)-r.Tail):]}, nil
}
