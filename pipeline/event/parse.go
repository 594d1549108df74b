package event

import (
	"encoding/json"
	"strconv"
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
	text := bare(line)
	if text == "" {
		e.Type = Blank
		return e
	}
	if text[0] != '{' || !Valid(text) {
		return e
	}
	var kind, item string
	for key, value := range members(text) {
		switch key {
		case "type":
			kind = decode(value)
		case "item":
			item = value
		}
		if kind != "" && (item != "" || !strings.HasPrefix(kind, "item.")) {
			break
		}
	}
	if kind == "" || kind[0] == ' ' {
		return e
	}

	switch e.Type = Type(kind); e.Type {
	case ItemStarted, ItemUpdated, ItemCompleted:
		e.Item = parseItem(item)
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

// bare trims a line. Logs that were joined with cat can have a byte order mark on any.
func bare(line string) string { return strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) }

// Valid guards gjson, whose Get reads a torn line as if it were whole. gjson's
// own check is the fast one but recurses without limit, so it sees only lines
// with too few brackets to be deep.
func Valid(text string) bool {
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

// decode returns the text of a JSON string, and nothing for any other value.
func decode(value string) string {
	if len(value) >= 2 && value[0] == '"' && strings.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	return gjson.Parse(value).Str
}

func parseItem(object string) *Item {
	it := &Item{}
	for key, value := range members(object) {
		switch key {
		case "id":
			it.ID = decode(value)
		case "type":
			it.Type = ItemType(decode(value))
		case "status":
			it.Status = Status(decode(value))
		case "text", "message", "query", "command", "prompt":
			it.Text = decode(value)
		case "arguments":
			it.Text = gjson.Parse(value).String()
		case "server":
			it.Server = decode(value)
		case "tool":
			it.Tool = decode(value)
		case "aggregated_output":
			it.undecoded = value
		case "exit_code":
			if value != "null" {
				code, err := strconv.Atoi(gjson.Parse(value).String())
				it.Exited, it.ExitCode = err == nil, code
			}
		case "result":
			it.Output += JoinText(gjson.Get(value, "content"))
		case "error":
			it.Output += gjson.Get(value, "message").Str
		case "changes":
			for _, c := range gjson.Parse(value).Array() {
				it.Changes = append(it.Changes, Change{c.Get("path").Str, c.Get("kind").Str})
			}
		case "items":
			for _, s := range gjson.Parse(value).Array() {
				it.Steps = append(it.Steps, Step{s.Get("text").Str, s.Get("completed").Bool()})
			}
		}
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
