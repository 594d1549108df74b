package render

import (
	"strings"

	"hmm/cmd/hmm-render/internal/markdown"
	"hmm/pipeline/event"
)

// passthrough is --json: every line but hmm's own, byte for byte.
type passthrough struct{ notes }

func (p *passthrough) event(e *event.Event) {
	if !e.Type.Ours() {
		p.out.write(e.Raw)
	}
	p.notes.event(e)
}

// final is --final and --code. Its output gets committed or run, so it is
// never styled, and a turn that did not complete gives none.
type final struct {
	notes
	onlyCode bool
	message  string
}

func (f *final) event(e *event.Event) {
	f.notes.event(e)
	if isMessage(e) {
		f.message = e.Item.Text
	}
}

func isMessage(e *event.Event) bool {
	return e.Type == event.ItemCompleted && e.Item.Type == event.AgentMessage && strings.TrimSpace(e.Item.Text) != ""
}

func (f *final) finish(t *outcome) {
	message := f.message
	f.message = ""
	f.notes.finish(t)
	switch {
	case t.failed:
	case f.onlyCode:
		if code, found := markdown.Code(message); found {
			f.out.write(code)
			return
		}
		if message != "" {
			f.log.text(message)
		}
		f.fail("the answer has no code block")
	case message != "":
		f.out.text(message)
	}
}
