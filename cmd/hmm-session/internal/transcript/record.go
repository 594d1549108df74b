// Package transcript keeps each conversation as a file of events that
// hmm-render can replay, and lists and searches them. docs/state.md gives the format.
package transcript

import (
	"errors"
	"os"
	"time"

	"hmm/pipeline/event"
	"hmm/pipeline/state"
)

// header opens every transcript.
const header = `{"type":"hmm.transcript","version":1}` + "\n"

// Recorder gathers events until it is told whose they are.
type Recorder struct {
	lines []byte
	index indexer
}

// Add takes an event.
func (r *Recorder) Add(e *event.Event, now time.Time) {
	r.lines = append(r.lines, stored(e)...)
	r.index.feed(e, now)
}

// Pending returns the size of what has gathered.
func (r *Recorder) Pending() int { return len(r.lines) }

// Drop forgets what has gathered.
func (r *Recorder) Drop() { r.lines, r.index.entries = r.lines[:0], nil }

// Flush adds what has gathered to a thread's transcript.
func (r *Recorder) Flush(thread string) error {
	defer r.Drop()
	s, err := Open()
	if err != nil || len(r.lines) == 0 {
		return err
	}
	name := state.Escape(thread)
	if len(r.index.entries) == 0 {
		_, err := appendLines(s.Path(name), header, r.lines)
		return err
	}
	if err := state.MakeDir(s.dir); err != nil {
		return err
	}
	defer s.lock()()
	created, err := appendLines(s.Path(name), header, r.lines)
	if err != nil {
		return err
	}
	if _, err := appendLines(s.index, "", r.index.take(name, created)); err != nil {
		return os.Remove(s.index) // better none than one with a gap
	}
	return nil
}

// appendLines only ever appends, so a kill or a full disk can tear the last
// line and harm no other.
func appendLines(path, header string, lines []byte) (created bool, err error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return false, err
	}
	info, err := f.Stat()
	if err == nil {
		last := []byte{0}
		if created = info.Size() == 0; created {
			lines = append([]byte(header), lines...)
		} else if _, _ = f.ReadAt(last, info.Size()-1); last[0] != '\n' {
			lines = append([]byte("\n"), lines...)
		}
		_, err = f.Write(lines)
	}
	return created, errors.Join(err, f.Close())
}
