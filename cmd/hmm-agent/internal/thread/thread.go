// Package thread keeps a conversation in a Codex rollout, so that Codex and
// hmm-agent can each go on where the other stopped.
package thread

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/rollout"
	"hmm/pipeline/state"
)

// Thread is a conversation, and the file that follows it.
type Thread struct {
	ID    string
	Path  string // empty if nothing is stored
	Items []chat.Item
	// Total is what the whole thread has used, and Fill the size of its context.
	Total event.WireUsage
	Fill  int64

	warn   func(string)
	file   *os.File
	unlock func()
	// next is the number of the next record, in a rollout that numbers them.
	// Codex refuses such a rollout if its last record has none.
	next    *int64
	turn    string
	pending []byte
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }

// New starts a thread in dir. A failure to store it is only a warning.
func New(ctx context.Context, dir string, store bool, warn func(string)) *Thread {
	t := &Thread{ID: newID(), warn: warn, unlock: func() {}}
	if !store {
		return t
	}
	now := time.Now().UTC()
	path := filepath.Join(rollout.Home(), "sessions", now.Format("2006/01/02/rollout-2006-01-02T15-04-05-")+t.ID+".jsonl")
	t.unlock, _ = lock(ctx, t.ID) // nobody else knows the id yet
	_ = state.MakeDir(filepath.Dir(path))
	t.openFile(path, os.O_CREATE|os.O_EXCL)
	write(t, rollout.SessionMeta, sessionMeta{t.ID, timestamp(), dir, "hmm", cli.Version, "exec"})
	return t
}

// Resume reads a thread. It returns nil if there is none by that id.
func Resume(ctx context.Context, id string, warn func(string)) (t *Thread, err error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return nil, nil
	}
	t = &Thread{ID: parsed.String(), warn: warn}
	path := rollout.Path(t.ID)
	if path == "" {
		return nil, nil
	}
	if t.unlock, err = lock(ctx, t.ID); err != nil {
		return nil, err
	}
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		err = t.read(ctx, f)
	}
	if err != nil {
		t.unlock()
		return nil, fmt.Errorf("cannot read thread %s: %w", t.ID, err)
	}
	t.openFile(path, 0)
	return t, nil
}

func (t *Thread) openFile(path string, flags int) {
	var err error
	if t.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|flags, 0o600); err != nil {
		t.cannotSave(err)
		return
	}
	t.Path = path
}

func (t *Thread) cannotSave(err error) {
	t.warn("cannot save the thread, so this turn will not be remembered: " + err.Error())
}

// Flush writes out the records so far.
func (t *Thread) Flush() {
	if t.file != nil && len(t.pending) > 0 {
		if _, err := t.file.Write(t.pending); err != nil {
			t.cannotSave(err)
			_ = t.file.Close()
			t.file = nil
		}
	}
	t.pending = t.pending[:0]
}

// Close saves the thread, and lets the next writer have it.
func (t *Thread) Close() {
	if t.Flush(); t.file != nil {
		if err := t.file.Close(); err != nil {
			t.cannotSave(err)
		}
	}
	t.unlock()
}
