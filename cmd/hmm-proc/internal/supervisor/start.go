package supervisor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
)

// step is one process of an up, start or restart.
type step struct {
	api.Spec
	awaited bool // another step comes after it
	settled chan struct{}
	ready   bool
	result  api.Result
}

// start runs the specs side by side, each once those of them that it comes after are ready.
func (s *Supervisor) start(ctx context.Context, r api.Request) (api.Reply, error) {
	steps := map[string]*step{}
	for _, spec := range r.Specs {
		if err := spec.Check(); err != nil {
			return api.Reply{}, err
		}
		steps[spec.Name] = &step{Spec: spec, settled: make(chan struct{})}
	}
	for _, st := range steps {
		for _, name := range st.After {
			if earlier := steps[name]; earlier != nil {
				earlier.awaited = true
			}
		}
	}
	var all sync.WaitGroup
	for _, st := range steps {
		all.Go(func() {
			defer close(st.settled)
			s.take(ctx, r, st, blockers(ctx, st, steps))
		})
	}
	all.Wait()
	reply := api.Reply{Results: []api.Result{}}
	for _, spec := range r.Specs {
		reply.Results = append(reply.Results, steps[spec.Name].result)
	}
	return reply, ctx.Err()
}

func blockers(ctx context.Context, st *step, steps map[string]*step) (names []string) {
	for _, name := range st.After {
		if earlier := steps[name]; earlier != nil {
			select {
			case <-earlier.settled:
				if !earlier.ready {
					names = append(names, name)
				}
			case <-ctx.Done():
			}
		}
	}
	return names
}

func (s *Supervisor) take(ctx context.Context, r api.Request, st *step, blockedBy []string) {
	if len(blockedBy) > 0 || ctx.Err() != nil {
		st.result = api.Result{Name: st.Name, Outcome: api.Skipped, BlockedBy: blockedBy, Message: "needs " + strings.Join(blockedBy, ", ")}
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.ensure(r, st)
	if p == nil {
		return
	}
	l, check := p.launch, p.def.Ready
	if check.Method == "" || isClosed(l.ready) {
		st.ready = true
		return
	}
	if l.orphan || r.NoWait && !st.awaited {
		return
	}

	limit := cmp.Or(r.Timeout, st.Ready.Timeout)
	s.mu.Unlock()
	select {
	case <-l.ready:
	case <-l.done:
	case <-time.After(limit):
	case <-ctx.Done():
	}
	s.mu.Lock()
	st.result.Process = p.snapshot()
	switch st.ready = isClosed(l.ready); {
	case st.ready && check.Method == api.ByExit:
		st.result.Outcome = api.Completed
	case st.ready || ctx.Err() != nil:
	case isClosed(l.done):
		st.result.Outcome, st.result.Message = api.ExitedBeforeReady, l.exit.Cause()
	default:
		st.result.Outcome, st.result.Message = api.TimedOut, strings.TrimSuffix("still running, but not ready after "+limit.String()+"; "+l.detail, "; ")
		s.record(p, api.Event{Kind: "timed_out", Failed: true, Detail: st.result.Message})
	}
}

// ensure launches a step unless there is a reason not to, and gives it a first
// result. It returns the process if its readiness is to be awaited.
func (s *Supervisor) ensure(r api.Request, st *step) *process {
	k, outcome := key{r.Root, st.Name}, api.Started
	p := s.processes[k]
	if st.Again && (p == nil || p.def.Manifest != "" || p.def.Changes(st.Definition) != nil) {
		st.result = api.Result{Name: st.Name, Outcome: api.Drift, Message: "it was removed or replaced meanwhile"}
		return nil
	}
	for ; p != nil && (p.state == api.Stopping || r.Op == api.Restart && p.state.Alive()); p = s.processes[k] {
		if r.Op == api.Restart {
			s.halt(p)
		} else {
			s.outwait(p.launch)
		}
	}
	if p != nil && r.Op == api.Restart {
		outcome = api.Restarted
	} else if p != nil {
		if kept := p.keeps(r.Op, st.Definition); kept.Outcome != "" {
			if st.result = kept; kept.Outcome == api.AlreadyRunning || kept.Outcome == api.Completed {
				return p
			}
			return nil
		}
	}
	if s.closed {
		st.result = api.Result{Name: st.Name, Outcome: api.StartFailed, Message: "the daemon is shutting down"}
		return nil
	}
	if p == nil {
		p = s.add(k)
	}
	if !st.Again || p.env == nil {
		p.env = environment(r.Env, st.Spec)
	}
	p.def, p.relaunches = st.Definition, 0
	if err := s.run(p); err != nil {
		st.result = p.result(api.StartFailed)
		st.result.Message = err.Error()
		s.evict()
		return nil
	}
	st.result = p.result(outcome)
	return p
}

// keeps returns why up or start leaves p as it is. The result is zero if it does not.
func (p *process) keeps(op api.Op, wanted api.Definition) (r api.Result) {
	changed := p.def.Changes(wanted)
	switch {
	case changed != nil && slices.Contains([]api.State{api.Running, api.Orphaned, api.Pending, api.Exhausted}, p.state):
		r = p.result(api.Drift)
		r.Changed, r.Message = changed, "changed: "+strings.Join(changed, ", ")+"; `restart` applies that"
		if wanted.Manifest == "" {
			r.Message = "the name is in use with another " + strings.Join(changed, ", ") + "; `stop` it first"
		}
	case p.state.Alive():
		r = p.result(api.AlreadyRunning)
		r.Message = p.launch.detail
	case op != api.Up || changed != nil:
	case p.state == api.Done:
		r = p.result(api.Completed)
	case p.state == api.Pending:
		r = p.result(api.RecoveryPending)
		r.Message = "it failed, and is about to be relaunched"
	case p.state == api.Exhausted:
		r = p.result(api.RecoveryExhausted)
		r.Message = "it kept failing; `restart` tries again"
	}
	return r
}
