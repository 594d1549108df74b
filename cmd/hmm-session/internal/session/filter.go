package session

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"hmm/cmd/hmm-session/internal/transcript"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/state"
)

// drainLimit is how long the source may take to close its turn after a signal.
const drainLimit = 2500 * time.Millisecond

// filter copies in to out, and records each batch before it passes it on.
func filter(ctx context.Context, key state.Key, in io.Reader, out *os.File) error {
	read, cancel := cli.WhileRead(context.WithoutCancel(ctx), out)
	defer cancel()
	w, r := event.NewWriter(out), recorder{key: key}
	batches := event.Stream(context.WithoutCancel(ctx), in)
	unread, signalled, giveUp := read.Done(), ctx.Done(), (<-chan time.Time)(nil)
	warned := false
	for {
		var batch event.Batch
		more := false
		select {
		case <-signalled: // Ctrl-C must not lose an id that is on its way
			unread, signalled, giveUp = nil, nil, time.After(drainLimit)
			continue
		case <-unread:
			return context.Cause(read)
		case <-giveUp:
		case batch, more = <-batches:
		}

		r.record(batch.Events)
		if r.err != nil && !warned && (!w.MidLine() || !more) {
			warned = true
			w.Notice(event.Warning, fmt.Sprintf("the conversation is not being saved: %v; HMM_STATE_DIR picks another folder", r.err))
		}
		w.Raw(batch.Text())
		switch {
		case batch.Err != nil:
			return fmt.Errorf("cannot read stdin: %w", cli.Reason(batch.Err))
		case !more || w.Err() != nil && ctx.Err() == nil:
			return cli.WriteError(w.Err())
		}
	}
}

// recorder saves the id and the transcript of each turn in a stream.
type recorder struct {
	key        state.Key
	thread     string // of the current turn; empty until it is named
	transcript transcript.Recorder
	err        error // the first failure
}

func (r *recorder) record(events []event.Event) {
	now := time.Now()
	for i := range events {
		e := &events[i]
		switch {
		case e.Type == event.HmmTurn:
			r.store()
			r.transcript.Drop() // a turn that got no thread
			r.thread, r.key.Host, r.key.Provider = "", e.Turn.Host, e.Turn.Provider
		case e.Type == event.ThreadStarted && validID(e.ThreadID) && e.ThreadID != r.thread:
			r.store()
			r.thread = e.ThreadID
			session, err := state.Open(r.key)
			if err == nil {
				err = session.Save(r.thread)
			}
			r.fail(err)
		}
		// A stream that never names a thread must not pile up.
		if r.thread != "" || e.Type == event.HmmTurn || r.transcript.Pending() < event.MaxLine/8 {
			r.transcript.Add(e, now)
		}
	}
	r.store()
}

func (r *recorder) store() {
	if r.thread != "" {
		r.fail(r.transcript.Flush(r.thread))
	}
}

func (r *recorder) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}
