package event

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The limits of one line. Past them it is Invalid.
const (
	MaxLine  = 64 << 20
	MaxDepth = 10_000 // the limit of encoding/json
)

// Parse reads one line.
func Parse(line string) Event {
	e := Event{Type: Invalid, Raw: line}
	// Logs that were joined with cat can have a byte order mark on any line.
	text := strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	if text == "" {
		e.Type = Blank
		return e
	}
	if text[0] != '{' || !valid(text) {
		return e
	}
	kind := gjson.Get(text, "type").Str
	if kind == "" || kind[0] == ' ' {
		return e
	}

	switch e.Type = Type(kind); e.Type {
	case ItemStarted, ItemUpdated, ItemCompleted:
		e.Item = parseItem(text, e.Type == ItemCompleted)
	case ThreadStarted:
		e.ThreadID = gjson.Get(text, "thread_id").Str
	case TurnCompleted:
		e.Usage = &Usage{Tokens: ParseTokens(gjson.Get(text, "usage"))}
	case TurnFailed:
		e.Message = gjson.Get(text, "error.message").Str
	case Error:
		e.Message = gjson.Get(text, "message").Str
	case HmmNotice:
		e.Message, e.Level = gjson.Get(text, "message").Str, Level(gjson.Get(text, "level").Str)
	case HmmTurn:
		e.Turn = parseTurn(gjson.Parse(text))
	case HmmDelta:
		e.Delta = &Delta{gjson.Get(text, "item_id").Str, gjson.Get(text, "text").Str}
	case HmmApproval:
		fields := gjson.GetMany(text, "action", "subject", "place", "reason")
		e.Approval = &Approval{fields[0].Str, fields[1].Str, fields[2].Str, fields[3].Str}
	case HmmUsage:
		e.Usage = parseUsage(gjson.Parse(text))
	}
	return e
}

// valid guards gjson, whose Get reads a torn line as if it were whole. gjson's
// own check is the fast one but recurses without limit, so it sees only lines
// with too few brackets to be deep.
func valid(text string) bool {
	if len(text) > MaxDepth && strings.Count(text, "[")+strings.Count(text, "{") > MaxDepth {
		return json.Valid([]byte(text))
	}
	return gjson.Valid(text)
}

// ParseTokens reads an object of token counts.
func ParseTokens(counts gjson.Result) Tokens {
	return Tokens{
		Input:  max(counts.Get("input_tokens").Int(), 0),
		Cached: max(counts.Get("cached_input_tokens").Int(), 0),
		Output: max(counts.Get("output_tokens").Int(), 0),
	}
}

func parseUsage(line gjson.Result) *Usage {
	return &Usage{
		Tokens:        ParseTokens(line),
		WholeThread:   line.Get("whole_thread").Bool(),
		Model:         line.Get("model").Str,
		ContextTokens: line.Get("context_tokens").Int(),
		ContextWindow: line.Get("context_window").Int(),
		ElapsedMS:     line.Get("elapsed_ms").Int(),
	}
}

func parseTurn(line gjson.Result) *Turn {
	when, _ := time.Parse(time.RFC3339, line.Get("time").Str) // zero means unknown
	return &Turn{
		Prompt:          line.Get("prompt").Str,
		AttachmentBytes: int(line.Get("attachment_bytes").Int()),
		Time:            when,
		Dir:             line.Get("cwd").Str,
		Host:            line.Get("host").Str,
		Provider:        line.Get("provider").Str,
		Mode:            line.Get("mode").Str,
	}
}

// parseItem asks for each field by its whole path. Taking the item as a value
// first would walk over a command's output once more.
func parseItem(text string, completed bool) *Item {
	get := func(path string) gjson.Result { return gjson.Get(text, path) }
	it := &Item{ID: get("item.id").Str, Type: ItemType(get("item.type").Str)}
	switch it.Type {
	case AgentMessage, Reasoning:
		it.Text = get("item.text").Str
	case ItemWarning:
		it.Text = get("item.message").Str
	case WebSearch:
		it.Text = get("item.query").Str
	case CommandExecution:
		it.Text = get("item.command").Str
		if !completed {
			break
		}
		code := get("item.exit_code")
		it.Exited, it.ExitCode = code.Type == gjson.Number, int(code.Int())
		if !it.Exited {
			it.Status = Status(get("item.status").Str)
		}
		if !it.Succeeded() {
			it.Output = get("item.aggregated_output").Str
		}
	case FileChange:
		it.Status = Status(get("item.status").Str)
		for _, c := range get("item.changes").Array() {
			it.Changes = append(it.Changes, Change{c.Get("path").Str, c.Get("kind").Str})
		}
	case TodoList:
		for _, s := range get("item.items").Array() {
			it.Steps = append(it.Steps, Step{s.Get("text").Str, s.Get("completed").Bool()})
		}
	case MCPToolCall:
		it.Status, it.Server, it.Tool = Status(get("item.status").Str), get("item.server").Str, get("item.tool").Str
		it.Text = get("item.arguments").String()
		if it.Output = get("item.error.message").Str; it.Output == "" {
			it.Output = JoinText(get("item.result.content"))
		}
	case CollabToolCall:
		it.Status, it.Tool, it.Text = Status(get("item.status").Str), get("item.tool").Str, get("item.prompt").Str
	}
	return it
}

// JoinText returns the text of content, which is a string or a list of parts.
func JoinText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.Array() {
		if text := part.Get("text").Str; text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}
