package supervisor

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/pipeline/cli"
)

// inputLimit bounds the wait for a process to take its input.
const inputLimit = 2 * time.Second

// halt stops p and calls off its relaunch. It gives up the lock while it waits.
func (s *Supervisor) halt(p *process) (wasActive bool) {
	l := p.launch
	switch p.state {
	case api.Pending:
		p.cancelRelaunch()
		p.state = api.Stopped
		s.record(p, api.Event{Kind: "stop", Detail: "stopped; it will not be relaunched"})
		return true
	case api.Done, api.Exhausted: // so that the next up runs it
		p.state = api.Stopped
		return false
	case api.Orphaned:
		go func(grace time.Duration) {
			s.end(p, l, grace, nil)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.finish(p, l)
		}(p.def.Grace)
		fallthrough
	case api.Running, api.Stopping:
		if p.state = api.Stopping; !isClosed(l.stop) {
			close(l.stop)
		}
		s.outwait(l)
		return true
	}
	return false
}

// outwait gives up the lock until a launch is done.
func (s *Supervisor) outwait(l *launch) {
	s.mu.Unlock()
	<-l.done
	s.mu.Lock()
}

// haltAll stops processes side by side, but each before those that it comes after.
func (s *Supervisor) haltAll(all []*process, remove bool) api.Reply {
	reply := api.Reply{Results: []api.Result{}}
	for len(all) > 0 {
		needed := map[key]bool{}
		s.mu.Lock()
		for _, p := range all {
			for _, name := range p.def.After {
				needed[key{p.root, name}] = true
			}
		}
		s.mu.Unlock()
		// Definitions from different days can form a cycle.
		stuck := !slices.ContainsFunc(all, func(p *process) bool { return !needed[p.key] })
		now := func(p *process) bool { return stuck || !needed[p.key] }
		wave := slices.DeleteFunc(slices.Clone(all), func(p *process) bool { return !now(p) })
		results := make([]api.Result, len(wave))
		var halts sync.WaitGroup
		for i, p := range wave {
			halts.Go(func() { results[i] = s.retire(p, remove) })
		}
		halts.Wait()
		all, reply.Results = slices.DeleteFunc(all, now), append(reply.Results, results...)
	}
	return reply
}

func (s *Supervisor) retire(p *process, remove bool) api.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	outcome := api.WasNotRunning
	if s.halt(p) {
		outcome = api.WasStopped
	}
	if !remove {
		return p.result(outcome)
	}
	for s.halt(p) { // another call may have started it again meanwhile
		continue
	}
	s.record(p, api.Event{Kind: "remove", Detail: "removed"})
	s.forget(p)
	return api.Result{Name: p.name, Outcome: api.Removed}
}

func (s *Supervisor) pick(keep func(*process) bool) []*process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.where(keep)
}

// stop is also remove and, with no names, down.
func (s *Supervisor) stop(_ context.Context, r api.Request) (api.Reply, error) {
	return s.haltAll(s.pick(named(r)), r.Op == api.Remove), nil
}

func named(r api.Request) func(*process) bool {
	return func(p *process) bool {
		return (r.All || p.root == r.Root) && (len(r.Names) == 0 || slices.Contains(r.Names, p.name))
	}
}

func (s *Supervisor) shutdown(context.Context, api.Request) (api.Reply, error) {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	return s.haltAll(s.pick(func(p *process) bool { return p.state.Alive() || p.state == api.Pending }), false), nil
}

// Close stops everything, and kills what is left after limit. It can be called once.
func (s *Supervisor) Close(limit time.Duration) {
	defer time.AfterFunc(limit, func() { close(s.hurry) }).Stop()
	s.Do(context.Background(), api.Request{Op: api.Shutdown})
}

// living returns the process of a request, if it still is the launch that the caller saw.
func (s *Supervisor) living(r api.Request) (*process, error) {
	p, err := s.one(r)
	switch {
	case err != nil:
		return nil, err
	case !p.state.Alive():
		return nil, api.NotRunning.Errorf("%s is not running; its state is %s", p.name, p.state)
	case r.PID != 0 && r.PID != p.launch.group.PID:
		return nil, api.NotRunning.Errorf("%s was launched again meanwhile, so nothing was sent", p.name)
	}
	return p, nil
}

func (s *Supervisor) signal(_ context.Context, r api.Request) (api.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.living(r)
	if err != nil {
		return api.Reply{}, err
	}
	if err := p.launch.group.Signal(r.Signal); err != nil {
		return api.Reply{}, api.NotRunning.Errorf("cannot signal %s: %v", p.name, err)
	}
	s.record(p, api.Event{Kind: "signal", Detail: "sent " + unix.SignalName(r.Signal)})
	return api.Reply{Results: []api.Result{p.result(api.Sent)}}, nil
}

func (s *Supervisor) input(_ context.Context, r api.Request) (api.Reply, error) {
	s.mu.Lock()
	p, err := s.living(r)
	if err != nil {
		s.mu.Unlock()
		return api.Reply{}, err
	}
	// The snapshot's cursor is from before the input, so a wait after it cannot miss the answer.
	terminal, result := p.launch.terminal, p.result(api.Sent)
	s.mu.Unlock()
	if terminal == nil {
		return api.Reply{}, api.BadRequest.Errorf("%s has no terminal to type on; start it with `tty: true` or --tty", p.name)
	}
	_ = terminal.SetWriteDeadline(time.Now().Add(inputLimit))
	if n, err := terminal.Write(r.Data); err != nil {
		return api.Reply{}, api.Unavailable.Errorf("%s took %d of %d bytes: %v", p.name, n, len(r.Data), cli.Reason(err))
	}
	return api.Reply{Results: []api.Result{result}}, nil
}
