package codex

import (
	"bufio"
	"os"
	"slices"
	"strings"
	"sync"
)

const (
	keptLines  = 200
	keptLength = 4096
	// mark is a line that Codex does not write. See Take.
	mark = "\x00"
)

// Stderr collects what Codex says beside its events. That is mostly noise,
// and sometimes the only explanation of a failure.
type Stderr struct {
	pipe   *os.File
	marked chan struct{}

	mu    sync.Mutex
	lines []string
	fresh int // how many of the last lines have not been taken
}

func newStderr() (*Stderr, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &Stderr{pipe: w, marked: make(chan struct{}, 1)}
	go s.collect(bufio.NewReaderSize(r, keptLength))
	return s, nil
}

func (s *Stderr) collect(r *bufio.Reader) {
	for continued := false; ; {
		line, more, err := r.ReadLine()
		switch text := string(line); {
		case err != nil:
			close(s.marked)
			return
		case text == mark:
			s.marked <- struct{}{}
		case !continued && strings.TrimSpace(text) != "":
			s.mu.Lock()
			s.lines = append(s.lines[max(len(s.lines)-keptLines, 0):], text)
			s.fresh = min(s.fresh+1, len(s.lines))
			s.mu.Unlock()
		}
		continued = more
	}
}

// Take returns the lines that are new since the last call. It sends a mark
// through the pipe and waits for it, so that it has all that Codex wrote before now.
func (s *Stderr) Take() []string {
	if _, err := s.pipe.WriteString("\n" + mark + "\n"); err == nil {
		<-s.marked
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	fresh := slices.Clone(s.lines[len(s.lines)-s.fresh:])
	s.fresh = 0
	return fresh
}

// Reason returns the last lines up to the last Take that could explain a
// failure: no stack frames, and log lines only if there is nothing else.
func (s *Stderr) Reason() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var said, logged []string
	for _, line := range s.lines {
		text := strings.TrimSpace(line)
		if strings.HasPrefix(strings.ToLower(text), "stack backtrace") || strings.HasPrefix(text, "Usage: ") {
			break
		}
		switch stamp, rest, _ := strings.Cut(text, " "); {
		case stamp == "at" || strings.Contains(text, "RUST_BACKTRACE"):
		case strings.HasSuffix(stamp, "Z") && strings.Count(stamp, ":") == 2:
			logged = append(logged, rest)
		default:
			said = append(said, strings.TrimPrefix(strings.TrimPrefix(line, "Error: "), "error: "))
		}
	}
	if len(said) == 0 {
		said = logged
	}
	return strings.Join(said[max(len(said)-10, 0):], "\n")
}
