package drive

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/pipeline/event"
	"hmm/pipeline/rollout"
	"hmm/pipeline/source"
)

// offlineLimit ends a wait for the network, which Codex would keep up for ever.
// It tries again after 5 and 15 seconds.
const offlineLimit = 12 * time.Second

// relay writes Codex's events, and between them what Codex leaves out.
type relay struct {
	turn      *source.Turn
	stderr    *codex.Stderr
	loggedOut func() bool
	blocks    blocks

	resumed string
	tail    *rollout.Tail

	started      bool   // Codex has named the thread
	writing      string // the message that deltas belong to
	lastError    string
	offlineSince time.Time
	unauthorized int
}

func newRelay(t *source.Turn, loggedOut func() bool) *relay {
	return &relay{turn: t, loggedOut: loggedOut, blocks: blocks{turn: t, shown: map[string]bool{}}}
}

// expect prepares for an attempt to resume a thread, or to start one.
func (r *relay) expect(thread string) {
	if r.resumed = thread; thread == "" {
		r.tail = rollout.FollowNew("", r.blocks.recorded)
	} else {
		r.tail = rollout.FollowResumed(thread, r.blocks.recorded)
	}
}

func (r *relay) lost(thread string) {
	r.turn.Out.Notice(event.Warning, "Codex can no longer resume thread "+thread+", so this is a new one")
}

// forward writes one of Codex's lines. An error means that the turn should stop.
func (r *relay) forward(e *event.Event) error {
	var giveUp error
	if e.Type != event.Error {
		r.offlineSince = time.Time{}
	}
	switch {
	case e.Type == event.ThreadStarted:
		if r.started = true; e.ThreadID != r.resumed {
			if r.resumed != "" { // an id that is no UUID starts a thread in silence
				r.lost(r.resumed)
			}
			r.tail = rollout.FollowNew(e.ThreadID, r.blocks.recorded)
		}
	case e.Reconnecting():
		giveUp = r.reconnecting(e.Message)
	case e.Type == event.Error:
		r.lastError = e.Message
	case e.Item != nil && e.Item.Type == event.AgentMessage:
		r.tail.Poll()
	case e.Delta != nil && e.Delta.ItemID != r.writing:
		r.writing = e.Delta.ItemID
		r.tail.Poll()
	case e.Type == event.ItemCompleted:
		r.blocks.streamed(e.Item)
	case e.Type.Closes():
		r.diagnostics()
		r.tail.Poll()
		r.turn.Close(e.Type, e.Raw, r.tail.Usage(e.Usage))
		return r.turn.Out.Err()
	}
	r.turn.Out.Raw(e.Raw)
	return errors.Join(r.turn.Out.Err(), giveUp)
}

// account reports what a turn used that Codex never closed.
func (r *relay) account() {
	if r.started && !r.turn.Closed() {
		r.tail.Poll()
		if usage := r.tail.Usage(nil); usage != nil {
			r.turn.Out.Line(event.Encode(event.HmmUsage, usage))
		}
	}
}

// reconnecting cuts short the retries that cannot help.
func (r *relay) reconnecting(message string) error {
	_, reason, _ := strings.Cut(strings.TrimSuffix(message, ")"), "(")
	switch {
	case strings.Contains(message, "waiting for network"):
		if r.offlineSince.IsZero() {
			r.offlineSince = time.Now()
		} else if time.Since(r.offlineSince) > offlineLimit {
			return fmt.Errorf("offline: the model cannot be reached (%s)", reason)
		}
	case strings.Contains(reason, "status 401"):
		if r.unauthorized++; r.unauthorized == 2 && r.loggedOut() {
			return fmt.Errorf("not logged in to Codex: %s", reason)
		}
	}
	return nil
}

// diagnostics passes on Codex's stderr, for --verbose.
func (r *relay) diagnostics() {
	for _, line := range r.stderr.Take() {
		if !r.turn.Closed() { // the closing event stays the last
			r.turn.Out.Notice(event.Debug, line)
		}
	}
}
