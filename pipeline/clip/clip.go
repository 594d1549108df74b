// Package clip keeps the start and the end of output that may be of any size.
package clip

import (
	"fmt"
	"strings"
	"sync"
)

// Buffer is a writer that holds at most about Limit bytes. It is safe for concurrent use.
type Buffer struct {
	Limit int

	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	half := b.Limit / 2
	b.total += int64(len(p))
	room := min(half-len(b.head), len(p))
	b.head = append(b.head, p[:room]...)
	if b.tail = append(b.tail, p[max(room, len(p)-half):]...); len(b.tail) > 2*half {
		b.tail = append(b.tail[:0], b.tail[len(b.tail)-half:]...)
	}
	return len(p), nil
}

// String returns the output as valid text, saying how much of its middle is left out.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	tail, gap := b.tail[max(len(b.tail)-b.Limit/2, 0):], ""
	if lost := b.total - int64(len(b.head)+len(tail)); lost > 0 {
		gap = fmt.Sprintf("\n[… %d bytes left out …]\n", lost)
	}
	return strings.ToValidUTF8(string(b.head)+gap+string(tail), "\ufffd")
}

// Text clips text that is at hand.
func Text(text string, limit int) string {
	b := Buffer{Limit: limit}
	_, _ = b.Write([]byte(text))
	return b.String()
}
