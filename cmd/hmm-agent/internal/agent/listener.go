package agent

import (
	"fmt"

	"hmm/pipeline/event"
)

// listener writes the events of a reply that is still arriving.
type listener struct {
	job    *job
	deltas bool
	ids    []string // of its messages
}

func (l *listener) id(n int) string {
	for len(l.ids) <= n {
		l.ids = append(l.ids, l.job.nextID())
	}
	return l.ids[n]
}

func (l *listener) Delta(n int, text string) {
	if l.deltas {
		l.job.Out.Line(event.Encode(event.HmmDelta, event.Delta{ItemID: l.id(n), Text: text}))
	}
}

func (l *listener) Retry(attempt, of int, reason error) {
	l.ids = nil
	message := l.job.client.Redact(fmt.Sprintf("Reconnecting... %d/%d (%v)", attempt, of, reason))
	l.job.Out.Line(event.Encode(event.Error, event.Failure{Message: message}))
}
