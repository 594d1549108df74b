package supervisor

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/group"
	"hmm/pipeline/proc"
	"hmm/pipeline/term"
)

// drainLimit bounds the wait for the last output. A descendant that has left
// the group can hold the pipe open for good.
const drainLimit = time.Second

// launch is one run of a process.
type launch struct {
	group    group.Group
	orphan   bool
	terminal *os.File
	cursor   int64 // of the last line before it

	started, ended time.Time
	exit           api.Exit
	detail         string // why it is not ready, or did not start

	ready chan struct{}
	stop  chan struct{} // closed to ask for its end
	done  chan struct{} // closed when its group is gone and its output is in the log
}

func newLaunch(cursor int64) *launch {
	return &launch{cursor: cursor, started: time.Now(), ready: make(chan struct{}), stop: make(chan struct{}), done: make(chan struct{})}
}

// run launches p as it is defined now. A failure leaves it exited.
func (s *Supervisor) run(p *process) error {
	p.cancelRelaunch()
	l := newLaunch(p.log.Last())
	p.launch, p.state, l.group = l, api.Running, group.Group{Mark: rand.Text(), Realm: proc.Realm()}
	env := append(slices.Clip(p.env), group.MarkVariable+"="+l.group.Mark)
	cmd, err := command(context.Background(), p.def.Argv, p.def.Cwd, env)
	if err == nil {
		// Recorded first, so that there is no moment at which it runs unknown.
		err = s.ledger.save(p)
	}
	var ends map[api.Stream]*os.File
	if err == nil {
		ends, err = spawn(cmd, p.def.TTY)
	}
	if err != nil {
		l.detail, l.ended, p.state = "cannot start: "+err.Error(), time.Now(), api.Exited
		s.record(p, api.Event{Kind: "start_failed", Failed: true, Detail: l.detail})
		s.ledger.drop(p)
		close(l.done)
		return err
	}
	l.group = group.Of(cmd.Process.Pid, l.group.Mark)
	_ = s.ledger.save(p) // failing that, the mark finds it
	if p.def.TTY {
		l.terminal = ends[api.Stdout]
	}
	s.record(p, api.Event{Kind: "launch", Detail: fmt.Sprintf("started pid %d: %s", l.group.PID, term.QuoteAll(p.def.Argv...))})
	go s.attend(p, l, p.def, p.env, cmd, ends)
	return nil
}

// attend sees a launch through to its end.
func (s *Supervisor) attend(p *process, l *launch, def api.Definition, env []string, cmd *exec.Cmd, ends map[api.Stream]*os.File) {
	stopChecking := s.check(p, l, def, env)
	var pumps sync.WaitGroup
	for stream, end := range ends {
		pumps.Go(func() { p.log.Pump(stream, end) })
	}
	drained, exited := spun(pumps.Wait), spun(func() { _ = cmd.Wait() })
	select {
	case <-exited:
		s.mu.Lock()
		p.state = api.Stopping
		s.mu.Unlock()
	case <-l.stop:
	}
	// What a crashed leader leaves behind would hold its port against the next launch.
	s.end(p, l, def.Grace, exited)
	var exit api.Exit
	select {
	case <-exited:
		exit = exitOf(cmd.ProcessState)
	case <-time.After(drainLimit): // not even KILL has ended it
	}
	select {
	case <-drained:
	case <-time.After(drainLimit):
	}
	stopChecking()

	s.mu.Lock()
	defer s.mu.Unlock()
	l.exit = exit
	s.finish(p, l)
}

// spun runs f, and returns a channel that is closed when it is done.
func spun(f func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	return done
}

func (s *Supervisor) end(p *process, l *launch, grace time.Duration, exited <-chan struct{}) {
	if l.group.End(grace, exited, s.hurry) {
		p.log.Note("still there after TERM and the grace period; sent KILL")
	}
}

// finish records the end of a launch, and decides what follows.
func (s *Supervisor) finish(p *process, l *launch) {
	defer close(l.done)
	s.ledger.drop(p)
	l.ended, l.detail = time.Now(), ""
	e := api.Event{Kind: "exit", Exit: l.exit, Detail: "exited with " + l.exit.Cause()}
	switch {
	case isClosed(l.stop):
		p.state, e.Kind, e.Detail = api.Stopped, "stop", "stopped"
	case l.orphan:
		l.ended, l.detail = time.Time{}, "it ended after its daemon was killed; its status and output are lost"
		p.state, e.Kind, e.Failed, e.Detail = api.Lost, "lost", true, l.detail
	case l.exit.OK() && p.def.Ready.Method == api.ByExit:
		p.state = api.Done
		close(l.ready)
	default:
		p.state, e.Failed = api.Exited, !l.exit.OK() || p.def.Ready.Method != "" && !isClosed(l.ready)
	}
	s.record(p, e)
	if p.state == api.Exited && !l.exit.OK() && p.def.Restart == api.OnFailure {
		if l.ended.Sub(l.started) >= s.Stable {
			p.relaunches = 0
		}
		s.scheduleRelaunch(p)
	}
	s.evict()
}

// scheduleRelaunch runs again exactly what was launched, whatever the manifest says by then.
func (s *Supervisor) scheduleRelaunch(p *process) {
	if p.relaunches >= len(s.Backoff) {
		p.state = api.Exhausted
		s.record(p, api.Event{Kind: "recovery_exhausted", Failed: true, Detail: fmt.Sprintf("gave up after %d relaunches", p.relaunches)})
		return
	}
	pause, failed := s.Backoff[p.relaunches], p.launch
	p.state, p.nextLaunch = api.Pending, time.Now().Add(pause)
	s.record(p, api.Event{Kind: "recovery_pending", Detail: fmt.Sprintf("relaunch %d of %d in %s", p.relaunches+1, len(s.Backoff), pause)})
	p.timer = time.AfterFunc(pause, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if p.state != api.Pending || p.launch != failed || s.closed {
			return
		}
		if p.relaunches++; s.run(p) != nil {
			s.scheduleRelaunch(p)
		}
	})
}

func (p *process) cancelRelaunch() {
	if p.timer != nil {
		p.timer.Stop()
	}
	p.timer, p.nextLaunch = nil, time.Time{}
}
