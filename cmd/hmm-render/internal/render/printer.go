package render

import (
	"strconv"
	"strings"
	"time"

	"hmm/cmd/hmm-render/internal/markdown"
	"hmm/pipeline/event"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
	"hmm/pipeline/view"
)

// part is a kind of output. A blank line sets one kind off from the next.
type part int

const (
	nothing part = iota
	prompt
	activity
	answer
	ending
)

// printer is the format for people.
type printer struct {
	notes
	in   *input
	host string // of the turn, safe to show
	last part

	running []*event.Item // started and not finished
	newest  string        // the id of the item that the last line started, if it did
	plan    []event.Step  // as last shown
	draft   draft
}

func newPrinter(n notes) *printer {
	p := &printer{notes: n}
	n.preview, n.keepPreview = p.preview, p.keepDraft
	return p
}

func (p *printer) open(in *input) { p.in = in }

func (p *printer) begin(next part) {
	if p.setOff(next) {
		p.out.write("\n")
	}
	p.last, p.newest = next, ""
}

func (p *printer) setOff(next part) bool {
	return p.last != nothing && (p.last != activity || next != activity)
}

func (p *printer) event(e *event.Event) {
	if e.Level == event.Blocked && p.shared { // it stands for a command
		p.begin(activity)
	}
	p.notes.event(e)
	if e.Turn != nil {
		p.host = term.SafeLine(e.Turn.Host)
	}
	switch {
	case e.Delta != nil:
		if p.live != nil {
			p.draft.add(e.Delta)
		}
	case e.Type == event.Error: // after a reconnection the message starts again
		p.draft = draft{}
	case e.Item != nil && e.Item.Type == event.AgentMessage:
		if e.Type == event.ItemCompleted {
			p.draft = draft{}
			p.answer(e.Item.Text)
		}
	case p.detail == view.Quiet:
	case e.Item != nil:
		p.item(e)
	case e.Type == event.HmmTurn && p.in.saved:
		p.prompt(e.Turn.Prompt, e.Turn.AttachmentBytes)
	case p.detail != view.Verbose:
	case e.Type == event.ThreadStarted:
		p.log.block(term.Dim, "thread: ", e.ThreadID)
	case !e.Type.Known() && e.Type != event.Blank && e.Type != event.Invalid:
		p.unknown(e)
	}
}

func (p *printer) prompt(text string, attached int) {
	p.begin(prompt)
	p.out.block(term.Blue, "? ", text)
	if attached > 0 {
		p.out.line(term.Dim, "  (with ", strconv.Itoa(attached), " bytes attached)")
	}
}

func (p *printer) recordedPrompt(message string) {
	typed := turn.Typed(message)
	p.prompt(typed.Text, len(typed.Attachment))
}

func (p *printer) answer(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	p.begin(answer)
	if !p.out.palette {
		p.out.text(text)
		return
	}
	for _, line := range markdown.Render(text, p.width()) {
		p.out.line(term.Plain, line)
	}
}

// preview returns the last lines of the message that is being written.
func (p *printer) preview(columns, rows int) (lines []string) {
	text := p.draft.tail(columns * rows)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if p.setOff(answer) {
		lines = []string{""}
	}
	if p.out.palette {
		return append(lines, markdown.Render(text, columns)...)
	}
	return append(lines, strings.Split(term.Safe(strings.TrimRight(text, "\r\n")), "\n")...)
}

// keepDraft prints a message that will not be finished, since it has been seen.
func (p *printer) keepDraft() {
	p.answer(string(p.draft.text))
	p.draft = draft{}
}

func (p *printer) finish(t *outcome) {
	p.keepDraft()
	p.abandon()
	p.plan = nil
	footer := ""
	if t.usage != nil && !t.failed && p.detail != view.Quiet {
		footer = describe(t.usage)
	}
	if p.shared && (footer != "" || t.failed) && p.last != nothing {
		p.begin(ending)
	} else if p.last != nothing {
		p.last = ending
	}
	p.notes.finish(t)
	if footer != "" {
		p.log.line(term.Dim, footer)
	}
}

// describe returns the footer. It leaves out what the stream does not tell.
func describe(u *event.Usage) string {
	var parts []string
	if u.Input > 0 { // every turn reads something, so zero is a count that is missing
		total := " total"
		if u.WholeThread {
			total = " in the whole thread"
		}
		parts = append(parts, term.Count(u.Input)+" in / "+term.Count(u.Output)+" out", term.Count(u.Total())+total)
	}
	if u.ContextTokens > 0 && u.ContextWindow > 0 {
		percent := 100*float64(u.ContextTokens)/float64(u.ContextWindow) + 0.5
		parts = append(parts, strconv.Itoa(int(min(percent, 100)))+"% ctx")
	}
	if u.ElapsedMS > 0 {
		parts = append(parts, term.Elapsed(time.Duration(u.ElapsedMS)*time.Millisecond))
	}
	return strings.Join(parts, " · ")
}
