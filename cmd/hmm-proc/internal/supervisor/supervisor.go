// Package supervisor keeps processes: it carries out every api.Request.
//
// One lock guards all state. Nothing waits while it holds the lock, so a slow
// stop or readiness check delays only the call that asked for it.
package supervisor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/output"
)

const (
	// maxFinished is how many processes keep their logs after they have ended.
	maxFinished = 200
	maxEvents   = 5000
)

type key struct{ root, name string }

// process is a name in a project, over all its launches.
type process struct {
	key
	def api.Definition
	env []string
	log *output.Log

	state      api.State
	launch     *launch // the newest; never nil
	relaunches int
	nextLaunch time.Time
	timer      *time.Timer
	removed    chan struct{}
}

type event struct {
	root string
	api.Event
}

// Supervisor is the processes of one user.
type Supervisor struct {
	// Backoff is the pause before each relaunch. Stable is how long a launch
	// must last for the count to start again.
	Backoff []time.Duration
	Stable  time.Duration

	ledger ledger
	hurry  chan struct{} // closed to cut every grace period short

	mu        sync.Mutex
	processes map[key]*process
	events    []event
	closed    bool
}

// New returns the supervisor of the daemon, which takes over what an earlier one left in stateDir.
func New(stateDir string) *Supervisor { return open(ledger{stateDir, true}) }

// Observe returns a supervisor that shows what is left while there is no daemon, and writes nothing.
func Observe(stateDir string) *Supervisor { return open(ledger{stateDir, false}) }

func open(l ledger) *Supervisor {
	s := &Supervisor{
		Backoff: []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second, 16 * time.Second},
		Stable:  30 * time.Second,
		ledger:  l, hurry: make(chan struct{}), processes: map[key]*process{},
	}
	for _, r := range l.load() {
		s.adopt(r)
	}
	return s
}

// Do carries out a request. When ctx ends it stops waiting and starts nothing
// more, but a stop that has begun goes on.
func (s *Supervisor) Do(ctx context.Context, r api.Request) api.Reply {
	s.sweep()
	do, known := map[api.Op]func(context.Context, api.Request) (api.Reply, error){
		api.Up: s.start, api.Start: s.start, api.Restart: s.start,
		api.Stop: s.stop, api.Remove: s.stop, api.Down: s.stop, api.Shutdown: s.shutdown,
		api.Signal: s.signal, api.Input: s.input,
		api.Status: s.list, api.List: s.list, api.Logs: s.logs, api.Wait: s.wait, api.Events: s.history,
	}[r.Op]
	if !known {
		return api.Failure(api.BadRequest.Errorf("unknown operation %q", r.Op))
	}
	reply, err := do(ctx, r)
	if err != nil {
		return api.Failure(err)
	}
	return reply
}

// Empty reports whether there is nothing to keep: no process, and no log of one.
func (s *Supervisor) Empty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.processes) == 0
}

func (s *Supervisor) add(k key) *process {
	p := &process{key: k, log: output.New(), removed: make(chan struct{})}
	s.processes[k] = p
	return p
}

// forget drops a process that has ended.
func (s *Supervisor) forget(p *process) {
	if s.processes[p.key] == p {
		delete(s.processes, p.key)
		close(p.removed)
	}
}

func (s *Supervisor) evict() {
	finished := s.where(func(p *process) bool { return !p.state.Alive() && p.state != api.Pending })
	slices.SortFunc(finished, func(a, b *process) int { return b.launch.ended.Compare(a.launch.ended) })
	for _, p := range finished[min(len(finished), maxFinished):] {
		s.forget(p)
	}
}

// where returns the processes that keep picks, by project and name.
func (s *Supervisor) where(keep func(*process) bool) []*process {
	picked := slices.DeleteFunc(slices.Collect(maps.Values(s.processes)), func(p *process) bool { return !keep(p) })
	slices.SortFunc(picked, func(a, b *process) int { return cmp.Or(cmp.Compare(a.root, b.root), cmp.Compare(a.name, b.name)) })
	return picked
}

// one returns the process that a request is about.
func (s *Supervisor) one(r api.Request) (*process, error) {
	if len(r.Names) != 1 {
		return nil, api.BadRequest.Errorf("%s takes one name", r.Op)
	}
	if p := s.processes[key{r.Root, r.Names[0]}]; p != nil {
		return p, nil
	}
	return nil, api.Unknown(r.Root, r.Names[0])
}

// record notes an event, in the history and in the process's log.
func (s *Supervisor) record(p *process, e api.Event) {
	e.Time, e.Name, e.Cursor, e.SessionID = time.Now(), p.name, p.log.Last(), p.log.ID
	s.events = append(s.events[max(0, len(s.events)-maxEvents+1):], event{p.root, e})
	p.log.Note(e.Detail)
}

func (p *process) snapshot() *api.Process {
	l, shot := p.launch, api.Describe(p.root, p.def)
	shot.State, shot.Detail, shot.Exit = p.state, l.detail, l.exit
	shot.StartedAt, shot.ExitedAt = l.started, l.ended
	shot.Relaunches, shot.NextLaunch = p.relaunches, p.nextLaunch
	shot.SessionID, shot.Cursor = p.log.ID, p.log.Last()
	if p.state.Alive() {
		shot.PID = l.group.PID
		if p.def.Ready.Method != "" {
			shot.Readiness = "starting"
			if isClosed(l.ready) {
				shot.Readiness = "ready"
			}
		}
	}
	return &shot
}

func (p *process) result(outcome api.Outcome) api.Result {
	return api.Result{Name: p.name, Outcome: outcome, Cursor: p.launch.cursor, Process: p.snapshot()}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
