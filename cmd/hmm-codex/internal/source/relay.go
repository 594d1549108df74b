package source

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/rollout"
	"hmm/pipeline/turn"
)

// offlineLimit ends a wait for the network, which Codex would keep up for ever.
// It tries again after 5 and 15 seconds.
const offlineLimit = 12 * time.Second

// relay writes Codex's events, and between them what Codex leaves out.
type relay struct {
	out       *event.Writer
	stderr    *codex.Stderr
	loggedOut func() bool
	begun     time.Time
	blocks    blocks

	resumed string
	tail    *rollout.Tail

	started      bool       // Codex has named the thread
	closed       event.Type // the event that ended the turn
	lastError    string
	offlineSince time.Time
	unauthorized int
}

func newRelay(out *event.Writer, mode turn.Mode) *relay {
	return &relay{out: out, begun: time.Now(), blocks: blocks{out: out, mode: mode, shown: map[string]bool{}}}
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
	r.out.Notice(event.Warning, "Codex can no longer resume thread "+thread+", so this is a new one")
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
	case e.Type == event.ItemCompleted:
		r.blocks.streamed(e.Item)
	case e.Type.Closes():
		r.diagnostics()
		r.closed = e.Type
		r.tail.Poll()
		if e.Usage != nil {
			usage := r.tail.Usage(e.Usage.Tokens)
			usage.ElapsedMS = max(time.Since(r.begun).Milliseconds(), 1)
			r.out.Line(event.Encode(event.HmmUsage, usage))
		}
	}
	r.out.Raw(e.Raw)
	return errors.Join(r.out.Err(), giveUp)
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
		if r.closed == "" { // the closing event stays the last
			r.out.Notice(event.Debug, line)
		}
	}
}

// finish closes the turn if Codex has not, and returns the command's error.
func (r *relay) finish(err error) error {
	switch {
	case r.closed == "":
		message := err.Error()
		if _, ok := errors.AsType[cli.Signal](err); ok || !cli.Reportable(err) {
			message = "interrupted"
		}
		r.out.Line(event.FailedTurn(message))
	case r.closed == event.TurnCompleted && err != nil:
		r.out.Notice(event.Warning, err.Error())
	case r.closed == event.TurnFailed && err == nil:
		err = cli.Exit(cli.StatusFailed)
	}
	if r.out.Err() != nil {
		return cli.WriteError(r.out.Err())
	}
	if err == nil {
		return nil
	}
	return cli.Exit(cli.Status(err))
}
