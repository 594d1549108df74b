package transcript

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"hmm/pipeline/event"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
)

// promptWidth is how much of a first prompt the index keeps.
const promptWidth = 100

// Entry is one line of the index: the start of a turn, or what it used. The
// index holds nothing that the transcripts do not, and is rebuilt from them
// wherever it is incomplete. It spares a list from opening each of them.
type Entry struct {
	Name   string
	Kind   Kind
	Time   int64 // of the turn, in Unix milliseconds
	Tokens event.Tokens
	Label  string // the host of a first turn, or the model that used Tokens
	Prompt string // of a first turn
}

// Kind is what an entry records.
type Kind byte

// The kinds. A conversation's entries are complete only if they start with a First.
const (
	First Kind = 'F'
	Later Kind = 'T'
	Used  Kind = 'U'
)

func (e *Entry) appendTo(b []byte) []byte {
	b = append(append(b, e.Name...), '\t', byte(e.Kind), '\t')
	for _, n := range []int64{e.Time, e.Tokens.Input, e.Tokens.Cached, e.Tokens.Output} {
		b = append(strconv.AppendInt(b, n, 10), '\t')
	}
	return append(append(append(append(b, e.Label...), '\t'), e.Prompt...), '\n')
}

func parseEntry(line string) (e Entry, ok bool) {
	if line, ok = strings.CutSuffix(line, "\n"); !ok {
		return e, false
	}
	field := func() (value string) {
		var more bool
		value, line, more = strings.Cut(line, "\t")
		ok = ok && more
		return value
	}
	number := func() int64 {
		n, err := strconv.Atoi(field())
		ok = ok && err == nil
		return int64(n)
	}
	name, kind := field(), field()
	if len(kind) != 1 {
		return e, false
	}
	e = Entry{Name: name, Kind: Kind(kind[0]), Time: number(), Tokens: event.Tokens{Input: number(), Cached: number(), Output: number()}, Label: field()}
	e.Prompt = line
	return e, ok && !strings.Contains(line, "\t")
}

// indexer derives entries from a transcript's events.
type indexer struct {
	turn    event.Turn // the newest
	entries []Entry
}

// feed takes an event. now stands in for the time of a turn that does not tell it.
func (x *indexer) feed(e *event.Event, now time.Time) {
	when := func() int64 { return cmp.Or(x.turn.Time, now).UnixMilli() }
	switch {
	case e.Type == event.HmmTurn:
		x.turn = *e.Turn
	case e.Type == event.ThreadStarted:
		x.entries = append(x.entries, Entry{Kind: Later, Time: when(), Label: x.turn.Host, Prompt: x.turn.Prompt})
	case e.Type == event.HmmUsage && !e.Usage.WholeThread:
		x.entries = append(x.entries, Entry{Kind: Used, Time: when(), Tokens: e.Usage.Tokens, Label: e.Usage.Model})
	}
}

// take returns the entries so far as lines. opening says that they begin the transcript.
func (x *indexer) take(name string, opening bool) (lines []byte) {
	for _, e := range x.entries {
		e.Name, e.Label = name, term.SafeLine(e.Label)
		if opening && e.Kind == Later {
			opening, e.Kind, e.Prompt = false, First, term.Truncate(term.SafeLine(e.Prompt[:min(len(e.Prompt), 8*promptWidth)]), promptWidth)
		} else if e.Kind == Later {
			e.Label, e.Prompt = "", ""
		}
		lines = e.appendTo(lines)
	}
	x.entries = x.entries[:0]
	return lines
}

// lock keeps a repair from replacing the index while a turn adds to it.
func (s Store) lock() (unlock func()) {
	lock := flock.New(s.dir, flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock() // it fails where there is no folder, and so nothing to guard
	return func() { _ = lock.Unlock() }
}

// Entries calls each with the entries of all the conversations, each one's in order.
func (s Store) Entries(each func(conversation int, e Entry)) error {
	defer s.lock()()
	var stored string
	read := make(chan struct{})
	go func() {
		data, _ := os.ReadFile(s.index) // one that cannot be read is rebuilt
		stored = string(data)
		close(read)
	}()
	names, err := s.names()
	number := make(map[string]int, len(names))
	for i, name := range names {
		number[name] = i
	}
	if <-read; err != nil {
		return err
	}

	begun := make([]bool, len(names))
	// scan returns the lines that hold, which are mostly all.
	scan := func(lines string) string {
		var kept strings.Builder
		name, i, exists, from, at := "", 0, false, 0, 0
		for line := range strings.Lines(lines) {
			e, ok := parseEntry(line)
			if e.Name != name {
				name = e.Name
				i, exists = number[name]
			}
			if at += len(line); ok && exists && begun[i] != (e.Kind == First) {
				begun[i] = true
				each(i, e)
			} else {
				kept.WriteString(lines[from : at-len(line)])
				from = at
			}
		}
		return kept.String() + lines[from:]
	}
	sound := []string{scan(stored)}
	for i, name := range names {
		if !begun[i] {
			sound = append(sound, scan(string(s.derive(name))))
		}
	}
	if len(sound) > 1 || len(sound[0]) < len(stored) {
		_ = state.WriteFile(s.index, strings.Join(sound, "")) // a list is right without it, only slower
	}
	return nil
}

func (s Store) repair() error { return s.Entries(func(int, Entry) {}) }

// derive reads a transcript's entries from the transcript itself.
func (s Store) derive(name string) []byte {
	var x indexer
	var modified time.Time
	if info, err := os.Stat(s.Path(name)); err == nil {
		modified = info.ModTime()
	}
	_ = s.Read(name, func(e *event.Event) { x.feed(e, modified) })
	if len(x.entries) == 0 || x.entries[0].Kind != Later { // listed all the same, so that it can be deleted
		x.entries = slices.Insert(x.entries, 0, Entry{Kind: Later, Time: modified.UnixMilli()})
	}
	return x.take(name, true)
}
