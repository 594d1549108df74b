package render

import (
	"cmp"
	"strings"

	"hmm/pipeline/event"
	"hmm/pipeline/remote"
)

// outcome is how a turn ended.
type outcome struct {
	failed bool
	// problem is why it failed, or an error that it got over.
	problem string
	usage   *event.Usage // this turn's alone; nil if unknown
}

// phase is how far a turn has come. An opening event that is no further along
// than the phase belongs to the next turn.
type phase int

const (
	idle     phase = iota
	asked          // hmm.turn
	threaded       // thread.started
	working        // turn.started, or any work
)

// turns finds where turns begin and end in a stream, and what each one cost.
type turns struct {
	format     format
	lastFailed bool

	phase   phase
	thread  string
	totals  map[string]event.Tokens // Codex's running total, by thread
	current outcome
	retry   string // the last reconnection, which explains a turn that stops there
}

func (t *turns) open()         { t.thread, t.lastFailed = "", false }
func (t *turns) running() bool { return t.phase != idle }

func (t *turns) feed(e *event.Event) {
	if e.Item != nil {
		remote.AsCommand(e.Item)
	}
	switch e.Type {
	case event.HmmTurn:
		t.advance(asked)
	case event.ThreadStarted:
		t.advance(threaded)
		if e.ThreadID != t.thread {
			t.thread = strings.Clone(e.ThreadID)
		}
	case event.TurnStarted:
		t.advance(working)
	case event.ItemStarted, event.ItemCompleted:
		// A log may begin in mid-turn, but a command may also end after its turn.
		if t.phase == idle && (e.Type == event.ItemStarted || e.Item.Type == event.AgentMessage) {
			t.phase = working
		}
		t.retry = ""
	case event.Error:
		if t.phase = max(t.phase, asked); e.Reconnecting() {
			t.retry = e.Message
		} else {
			t.current.problem = e.Message
		}
	case event.HmmUsage:
		t.current.usage = e.Usage
	}

	t.format.event(e)

	switch e.Type {
	case event.TurnCompleted:
		t.account(e.Usage)
		t.finish()
	case event.TurnFailed:
		t.current.failed, t.current.problem = true, cmp.Or(e.Message, t.current.problem, "the turn failed")
		t.finish()
	}
}

// account takes a turn's share from Codex's total, unless hmm.usage has told it.
func (t *turns) account(total *event.Usage) {
	if total == nil {
		return
	}
	// Every turn reads something, so a total that has not grown is that of another run.
	if earlier := t.totals[t.thread]; t.current.usage == nil && earlier == total.Tokens {
		t.current.usage = total
	} else if t.current.usage == nil {
		t.current.usage = &event.Usage{Tokens: total.Since(earlier)}
	}
	t.totals[t.thread] = total.Tokens
}

func (t *turns) advance(to phase) {
	if t.phase >= to {
		t.end()
	}
	t.phase = to
}

// end finishes a turn that the stream has left open.
func (t *turns) end() {
	if t.phase != idle {
		t.current.failed = true
		if t.current.problem == "" {
			t.current.problem = strings.TrimSuffix("the turn never finished: "+t.retry, ": ")
		}
		t.finish()
	}
}

func (t *turns) finish() {
	t.format.finish(&t.current)
	t.lastFailed = t.current.failed
	t.phase, t.current, t.retry = idle, outcome{}, ""
}
