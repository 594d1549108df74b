package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"hmm/pipeline/event"
	"hmm/pipeline/term"
	"hmm/pipeline/view"
)

const (
	tailLines = 5   // of a failed command's output
	tailWidth = 200 // of each of them
	nameWidth = 60  // of a command that is named again beside its result
	// maxRunning bounds the search for a result's start in a log that never finishes anything.
	maxRunning = 256
)

// item prints anything that the model did, as opposed to said.
func (p *printer) item(e *event.Event) {
	it, done := e.Item, e.Type == event.ItemCompleted
	switch it.Type {
	case event.CommandExecution, event.MCPToolCall, event.CollabToolCall, event.FileChange:
		if e.Type == event.ItemStarted {
			p.start(it)
		} else if done {
			p.result(it)
		}
	case event.TodoList:
		p.checklist(it.Steps)
	case event.WebSearch:
		if done {
			p.begin(activity)
			p.out.block(term.Dim, "> search: ", it.Text)
		}
	case event.ItemWarning:
		p.warn(it.Text)
	case event.UserMessage:
		p.recordedPrompt(it.Text)
	case event.Reasoning:
		if done && p.detail == view.Verbose && strings.TrimSpace(it.Text) != "" {
			p.begin(activity)
			p.out.block(term.Dim.With(term.Italic), "> thinking: ", it.Text)
		}
	default:
		if p.detail == view.Verbose {
			p.unknown(e)
		}
	}
}

func (p *printer) unknown(e *event.Event) {
	p.begin(activity)
	p.out.block(term.Dim, "> event: ", e.Raw)
}

// call returns who runs an item, and what.
func (p *printer) call(it *event.Item) (kind, what string) {
	switch it.Type {
	case event.MCPToolCall:
		kind, what = "mcp", it.Server+"."+it.Tool
	case event.CollabToolCall:
		kind, what = "agent", it.Tool
	case event.FileChange:
		return "patch", it.Changed()
	default:
		return "shell", it.Text
	}
	switch {
	case it.Text == "" || it.Text == "{}":
		return kind, what
	case p.detail == view.Verbose:
		return kind, what + " " + it.Text
	default:
		return kind, what + " " + term.Truncate(term.SafeLine(it.Text), nameWidth)
	}
}

// start shows a command whole, however long: what is shown is what runs.
func (p *printer) start(it *event.Item) {
	kind, what := p.call(it)
	if it.Type == event.CommandExecution && it.Server != "" {
		kind = cmp.Or(p.host, it.Server)
	}
	p.begin(activity)
	if it.Type != event.FileChange {
		p.out.block(term.Dim, "> "+kind+": ", what)
	}
	for _, c := range it.Changes {
		p.out.block(term.Dim, "> file: ", c.Kind+" "+c.Path)
	}
	if len(p.running) == maxRunning {
		p.abandon()
	}
	p.running, p.newest = append(p.running, it), it.ID
}

func (p *printer) result(it *event.Item) {
	at := slices.IndexFunc(p.running, func(other *event.Item) bool { return other.ID == it.ID })
	if at < 0 {
		p.start(it)
		at = len(p.running) - 1
	}
	p.running = slices.Delete(p.running, at, at+1)

	switch {
	case it.Succeeded() && it.Type == event.FileChange: // its files say it all
	case it.Succeeded():
		p.verdict(term.Dim, "ok ", it, " completed")
	case it.Exited:
		p.verdict(term.Red, "fail ", it, " exited "+strconv.Itoa(it.ExitCode))
	case it.Status == event.Declined:
		p.verdict(term.Red, "fail ", it, " refused")
	case it.Type == event.CommandExecution:
		p.verdict(term.Red, "fail ", it, " gave no exit status")
	default:
		p.verdict(term.Red, "fail ", it, " failed")
	}
	if p.detail == view.Verbose {
		if output := it.WholeOutput(); strings.TrimSpace(output) != "" {
			p.out.block(term.Dim, "  ", output)
		}
	} else if !it.Succeeded() {
		p.tail(it.OutputTail(tailLines))
	}
}

// verdict names the command again unless it stands alone on the line above.
func (p *printer) verdict(style term.Style, word string, it *event.Item, how string) {
	kind, what := p.call(it)
	if p.newest == it.ID && len(p.running) == 0 {
		what = ""
	} else {
		what = ": " + middle(term.SafeLine(what), nameWidth)
	}
	p.begin(activity)
	p.out.line(style, word, kind, how, what)
}

// middle shortens text from the middle, since commands often begin alike.
func middle(text string, width int) string {
	extra := term.Width(text) - width
	if extra <= 0 {
		return text
	}
	head, rest := term.Cut(text, width/2)
	_, tail := term.Cut(rest, extra+1)
	return head + "…" + tail
}

// abandon marks what is still running, which ends with its turn.
func (p *printer) abandon() {
	for len(p.running) > 0 {
		it := p.running[0]
		p.running = p.running[1:]
		p.verdict(term.Yellow, "fail ", it, " never finished")
	}
}

// tail shows the last lines of output.
func (p *printer) tail(output string) {
	output = strings.TrimRight(output, " \t\r\n")
	from := len(output)
	for range tailLines {
		if from = strings.LastIndexByte(output[:from], '\n'); from < 0 {
			break
		}
	}
	for line := range strings.Lines(output[from+1:]) {
		line = term.Safe(strings.TrimRight(line, "\r\n"))
		if len(line) > tailWidth {
			line = term.Truncate(line, tailWidth)
		}
		p.out.line(term.Dim, "  ", line)
	}
}

// checklist shows a plan whole when it is new, and after that the steps that changed.
func (p *printer) checklist(steps []event.Step) {
	same := slices.EqualFunc(steps, p.plan, func(a, b event.Step) bool { return a.Text == b.Text })
	label := "  "
	if same {
		label = "> plan: "
	} else {
		p.begin(activity)
		p.out.line(term.Dim, "> plan:")
	}
	for i, step := range steps {
		if same && step == p.plan[i] {
			continue
		}
		box := "[ ] "
		if step.Completed {
			box = "[x] "
		}
		p.begin(activity)
		p.out.line(term.Dim, label, box, term.SafeLine(step.Text))
	}
	p.plan = steps
}
