package render

import (
	"strings"

	"hmm/pipeline/event"
	"hmm/pipeline/term"
	"hmm/pipeline/view"
)

// notes writes what goes to stderr in every format: notices, retries and failures.
type notes struct {
	*screen
	detail view.Detail
	said   map[string]bool // in this turn
}

func newNotes(s *screen, detail view.Detail) notes { return notes{s, detail, map[string]bool{}} }

func (n *notes) open(*input) {}

func (n *notes) event(e *event.Event) {
	switch {
	case e.Type == event.HmmNotice && e.Level == event.Debug:
		if n.detail == view.Verbose {
			n.log.block(term.Dim, "codex: ", e.Message)
		}
	case e.Type == event.HmmNotice && e.Level == event.Blocked:
		n.note(term.Yellow, "blocked", e.Message)
	case e.Type == event.HmmNotice:
		n.warn(e.Message)
	case e.Reconnecting():
		n.reconnecting(e.Message)
	case e.Item != nil && n.spinner.label.Load() != nil:
		n.spinner.label.Store(nil)
	}
}

// warn says a thing once, though Codex may send it twice.
func (n *notes) warn(message string) {
	if !n.said[message] {
		n.said[message] = true
		n.note(term.Yellow, "warning", message)
	}
}

// reconnecting leaves the reason out: if the retries fail, the error gives it.
func (n *notes) reconnecting(message string) {
	brief, _, _ := strings.Cut(message, " (")
	switch {
	case n.detail == view.Verbose:
		n.log.block(term.Dim, "", message)
	case n.spinner.tty != nil:
		label := term.SafeLine(strings.ToLower(brief))
		n.spinner.label.Store(&label)
	case !n.said[brief]:
		n.said[brief] = true
		n.log.block(term.Dim, "", brief)
	}
}

func (n *notes) finish(t *outcome) {
	if t.failed {
		n.note(term.Red, "error", t.problem)
		if step := nextStep(t.problem); step != "" {
			n.log.line(term.Dim, "  ", step)
		}
	} else if t.problem != "" {
		n.warn(t.problem)
	}
	clear(n.said)
	n.spinner.label.Store(nil)
}

// advice pairs the signs of a failure with what to do about it. The first match counts.
var advice = []struct {
	signs []string
	step  string
}{
	{[]string{"status 401", "status: 401", "unauthorized", "not logged in", "sign in again"}, "run `codex login`, or check the provider's API key"},
	{[]string{"status 429", "status: 429", "rate limit", "usage limit", "quota"}, "you are rate-limited: wait and try again, or pick another model with -m"},
	{[]string{"context window"}, "start a fresh thread with `hmm --new`"},
	{[]string{"offline", "waiting for network", "error sending request", "connection failed"}, "check your network connection and proxy, then try again"},
	{[]string{"stream disconnected", "status 5", "status: 5", "high demand"}, "the provider or the connection failed; try again"},
}

func nextStep(problem string) string {
	problem = strings.ToLower(problem)
	for _, a := range advice {
		for _, sign := range a.signs {
			if strings.Contains(problem, sign) {
				return a.step
			}
		}
	}
	return ""
}
