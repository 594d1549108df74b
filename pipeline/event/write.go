package event

import (
	"io"
	"strings"
	"sync"
)

// Writer writes events, each with one write, from any goroutine. After a
// failure it writes no more, and Err tells why.
type Writer struct {
	mu      sync.Mutex
	w       io.Writer
	err     error
	midLine bool
}

// NewWriter returns a Writer on w.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w} }

// Err returns the first failure.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// MidLine reports whether the last bytes written did not end a line.
func (w *Writer) MidLine() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.midLine
}

// Raw writes lines that were read, unchanged.
func (w *Writer) Raw(lines string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil && lines != "" {
		_, w.err = io.WriteString(w.w, lines)
		w.midLine = !strings.HasSuffix(lines, "\n")
	}
}

// Line writes an event on a line of its own, even after a torn one.
func (w *Writer) Line(line string) {
	if w.MidLine() {
		line = "\n" + line
	}
	w.Raw(line)
}

// Notice writes a message for the person.
func (w *Writer) Notice(level Level, message string) {
	w.Line(Encode(HmmNotice, struct {
		Level   Level  `json:"level"`
		Message string `json:"message"`
	}{level, message}))
}
