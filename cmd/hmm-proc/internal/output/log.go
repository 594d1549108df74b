// Package output keeps the newest output of a process, and finds lines in it.
//
// Output is copied to a ring in the pieces in which it was read, and split into
// lines only for a reader. That lets a log keep up with a child that floods it.
package output

import (
	"bytes"
	"crypto/rand"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
)

const (
	// Capacity is how many bytes a log holds, with its bookkeeping.
	Capacity  = 2 << 20
	chunkCost = 96
)

// chunk is one or more entries. Only the last can lack its newline.
type chunk struct {
	first  int64 // the cursor of the first entry
	stream api.Stream
	time   int64
	size   int
	text   string // filled in for a reader
	// head is how the first line began, if that went out in an earlier entry.
	head string
}

func (c chunk) cost() int { return c.size + len(c.head) + chunkCost }

// line is an entry as it was read.
type line struct {
	api.Entry
	head string
}

func (c chunk) lines() iter.Seq[line] {
	return func(yield func(line) bool) {
		l := line{api.Entry{Cursor: c.first, Stream: c.stream, Time: time.Unix(0, c.time)}, c.head}
		for l.Text = range strings.Lines(c.text) {
			if !yield(l) {
				return
			}
			l.Cursor, l.head = l.Cursor+1, ""
		}
	}
}

// Log is the output of a process over all its launches. Cursors count its entries from 1.
type Log struct {
	// ID tells this log's cursors from those of an earlier process of the same name.
	ID string

	mu      sync.Mutex
	ring    []byte // grows to Capacity
	end     int    // where in ring the next byte goes
	chunks  []chunk
	size    int
	last    int64
	watches map[*watch]struct{}
	grown   chan struct{} // nil unless someone waits
}

// New returns an empty log.
func New() *Log {
	return &Log{ID: strings.ToLower(rand.Text()[:16]), watches: map[*watch]struct{}{}}
}

// Note adds a line of the supervisor's own.
func (l *Log) Note(text string) {
	text = strings.ReplaceAll(text[:min(len(text), maxEntry-1)], "\n", " ")
	l.add(api.System, []byte(text+"\n"), "")
}

func (l *Log) add(stream api.Stream, data []byte, head string) {
	count := int64(bytes.Count(data[:len(data)-1], []byte("\n")) + 1)
	l.mu.Lock()
	c := chunk{first: l.last + 1, stream: stream, time: time.Now().UnixNano(), size: len(data), head: head}
	l.chunks, l.size, l.last = append(l.chunks, c), l.size+c.cost(), l.last+count
	for l.size > Capacity {
		l.chunks, l.size = l.chunks[1:], l.size-l.chunks[0].cost()
	}
	for rest := data; len(rest) > 0; {
		n := min(len(rest), Capacity-l.end)
		if len(l.ring) < Capacity {
			l.ring = append(l.ring, rest[:n]...)
		} else {
			copy(l.ring[l.end:], rest[:n])
		}
		l.end, rest = (l.end+n)%Capacity, rest[n:]
	}
	if l.grown != nil {
		close(l.grown)
		l.grown = nil
	}
	var watches []*watch
	for w := range l.watches {
		watches = append(watches, w)
	}
	l.mu.Unlock()
	// Trying them here holds the child back, so no flood can push a match out unseen.
	for _, w := range watches {
		if c.text == "" {
			c.text = string(data)
		}
		if w.try(c) {
			l.forget(w)
		}
	}
}

// since copies out the chunks that have entries after cursor. The caller holds the lock.
func (l *Log) since(cursor int64) []chunk {
	from, size := len(l.chunks), 0
	for next := l.last + 1; from > 0 && next > cursor+1; next = l.chunks[from].first {
		from--
		size += l.chunks[from].size
	}
	wrapped := max(0, size-l.end)
	text := string(l.ring[len(l.ring)-wrapped:]) + string(l.ring[l.end-size+wrapped:l.end])
	chunks := slices.Clone(l.chunks[from:])
	for i, c := range chunks {
		chunks[i].text, text = text[:c.size], text[c.size:]
	}
	return chunks
}

// Last returns the cursor of the newest entry.
func (l *Log) Last() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last
}

// Beyond returns a channel that is closed once there is an entry after cursor.
func (l *Log) Beyond(cursor int64) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last > cursor {
		now := make(chan struct{})
		close(now)
		return now
	}
	if l.grown == nil {
		l.grown = make(chan struct{})
	}
	return l.grown
}

type watch struct {
	pattern *regexp.Regexp
	after   int64
	found   chan api.Entry
}

// Watch gives the first line of output after a cursor that matches, as soon as there is one.
func (l *Log) Watch(pattern *regexp.Regexp, after int64) (found <-chan api.Entry, cancel func()) {
	w := &watch{pattern, after, make(chan api.Entry, 1)}
	earlier := &watch{pattern, after, make(chan api.Entry, 1)}
	l.mu.Lock()
	l.watches[w] = struct{}{}
	chunks := l.since(after)
	l.mu.Unlock()
	if slices.ContainsFunc(chunks, earlier.try) {
		l.forget(w)
		return earlier.found, func() {}
	}
	return w.found, func() { l.forget(w) }
}

func (l *Log) forget(w *watch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.watches, w)
}

func (w *watch) try(c chunk) bool {
	// A note quotes the command line, which often holds the very words that are awaited.
	if c.stream == api.System || !c.mayMatch(w.pattern) {
		return false
	}
	for l := range c.lines() {
		if l.Cursor > w.after && l.matches(w.pattern) {
			l.Text = plain(l.Text)
			select {
			case w.found <- l.Entry:
			default: // the other stream was first
			}
			return true
		}
	}
	return false
}
