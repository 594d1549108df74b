package render

import (
	"io"

	"hmm/cmd/hmm-render/internal/markdown"
	"hmm/pipeline/event"
)

// commandTap is --command-fd. When a turn completes with one piece of code in
// its last message, it writes a line with the language, and then the code.
type commandTap struct {
	format
	to      io.Writer
	message string
}

func (c *commandTap) event(e *event.Event) {
	if c.format.event(e); isMessage(e) {
		c.message = e.Item.Text
	}
}

func (c *commandTap) finish(t *outcome) {
	c.format.finish(t)
	if only, ok := markdown.OnlyCode(c.message); ok && !t.failed {
		_, _ = io.WriteString(c.to, only.Language+"\n"+only.Code) // it fails only if hmm is gone
	}
	c.message = ""
}
