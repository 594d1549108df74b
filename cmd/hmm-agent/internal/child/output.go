package child

import (
	"fmt"
	"strings"
	"sync"
)

// Output keeps the start and the end of what is written to it, Limit bytes in all.
type Output struct {
	Limit int

	mu         sync.Mutex
	head, tail []byte
	total      int
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total += len(p)
	n := min(len(p), o.Limit/2-len(o.head))
	o.head, o.tail = append(o.head, p[:n]...), append(o.tail, p[n:]...)
	if extra := len(o.tail) - o.Limit; extra > o.Limit {
		o.tail = append(o.tail[:0], o.tail[extra:]...)
	}
	return len(p), nil
}

// String returns valid UTF-8, which says how much is missing from its middle.
func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	gap, tail := "", o.tail
	if lost := o.total - o.Limit; lost > 0 {
		gap, tail = fmt.Sprintf("\n[%d bytes left out]\n", lost), tail[len(tail)-(o.Limit-len(o.head)):]
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(tail), "\ufffd")
}

// Cut shortens a text as an Output would.
func Cut(text string, limit int) string {
	o := Output{Limit: limit}
	_, _ = o.Write([]byte(text))
	return o.String()
}
