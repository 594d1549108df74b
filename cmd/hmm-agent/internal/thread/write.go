package thread

import (
	"encoding/json"
	"time"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/event"
	"hmm/pipeline/rollout"
)

type line[T any] struct {
	Timestamp string     `json:"timestamp"`
	Ordinal   *int64     `json:"ordinal,omitempty"`
	Type      event.Type `json:"type"`
	Payload   T          `json:"payload"`
}

// sessionMeta names no model or provider, which Codex would take for its own on a resume.
type sessionMeta struct {
	ID         string `json:"id"`
	Timestamp  string `json:"timestamp"`
	Dir        string `json:"cwd"`
	Originator string `json:"originator"`
	Version    string `json:"cli_version"`
	Source     string `json:"source"`
}

// note is a record for the interface that shows a thread. The model sees none of it.
type note struct {
	Type     string         `json:"type"`
	Thread   string         `json:"thread_id,omitempty"`
	Turn     string         `json:"turn_id,omitempty"`
	Message  string         `json:"message,omitempty"`
	Item     *shown         `json:"item,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Error    *event.Failure `json:"error,omitempty"`
	Duration int64          `json:"duration_ms,omitempty"`
	Info     *tokenInfo     `json:"info,omitempty"`
}

type shown struct {
	Type    string      `json:"type"`
	ID      string      `json:"id"`
	Content []shownText `json:"content"`
}

type shownText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type tokenInfo struct {
	Total tokenUsage `json:"total_token_usage"`
	Last  tokenUsage `json:"last_token_usage"`
}

type tokenUsage struct {
	event.WireUsage
	Sum int64 `json:"total_tokens"`
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

func write[T any](t *Thread, kind event.Type, payload T) {
	if t.file == nil {
		return
	}
	t.pending = append(append(t.pending, event.JSON(line[T]{timestamp(), t.next, kind, payload})...), '\n')
	if t.next != nil {
		*t.next++
	}
}

// Begin opens a turn.
func (t *Thread) Begin() {
	t.turn = newID()
	write(t, rollout.EventMessage, note{Type: "task_started", Turn: t.turn})
}

// End closes the turn, as failed if there is a failure.
func (t *Thread) End(elapsed time.Duration, failure error, interrupted bool) {
	end := note{Type: "task_complete", Turn: t.turn, Duration: elapsed.Milliseconds()}
	if interrupted {
		end.Type, end.Reason = "turn_aborted", "interrupted"
	} else if failure != nil {
		end.Error = &event.Failure{Message: failure.Error()}
	}
	write(t, rollout.EventMessage, end)
}

// Add appends items to the conversation.
func (t *Thread) Add(items ...chat.Item) {
	t.Items = append(t.Items, items...)
	for _, it := range items {
		if it.Kind != chat.Reasoning {
			write(t, rollout.ResponseItem, it.Record())
		}
		switch it.Kind {
		case chat.User:
			t.show("user_message", "UserMessage", shownText{"text", it.Text})
		case chat.Assistant:
			t.show("agent_message", "AgentMessage", shownText{"Text", it.Text})
		}
	}
}

// show records a message in the form that goes with this rollout: the numbered kind has its own.
func (t *Thread) show(plain, numbered string, text shownText) {
	n := note{Type: plain, Message: text.Text}
	if t.next != nil {
		n = note{Type: "item_completed", Thread: t.ID, Turn: t.turn, Item: &shown{numbered, newID(), []shownText{text}}}
	}
	write(t, rollout.EventMessage, n)
}

// Called records the outcome of an MCP call, for those who read the thread.
func (t *Thread) Called(callID string, it *event.Item) {
	var end struct {
		Type       string `json:"type"`
		CallID     string `json:"call_id"`
		Invocation struct {
			Server    string          `json:"server"`
			Tool      string          `json:"tool"`
			Arguments json.RawMessage `json:"arguments"`
		} `json:"invocation"`
		Duration struct {
			Secs  int `json:"secs"`
			Nanos int `json:"nanos"`
		} `json:"duration"`
		Result json.RawMessage `json:"result"`
	}
	end.Type, end.CallID = "mcp_tool_call_end", callID
	end.Invocation.Server, end.Invocation.Tool, end.Invocation.Arguments = it.Server, it.Tool, json.RawMessage(it.Text)
	end.Result = json.RawMessage(`{"Err":` + string(event.JSON(it.Output)) + "}")
	if it.Content != "" {
		end.Result = json.RawMessage(`{"Ok":{"content":` + it.Content + `,"isError":` + string(event.JSON(!it.Succeeded())) + "}}")
	}
	write(t, rollout.EventMessage, end)
}

// Count adds what one request used, and notes how full the context now is.
func (t *Thread) Count(used event.WireUsage, fill int64) {
	t.Total.Input += used.Input
	t.Total.Cached += used.Cached
	t.Total.Output += used.Output
	t.Total.Reasoning += used.Reasoning
	t.Fill = fill
	write(t, rollout.EventMessage, note{Type: "token_count", Info: &tokenInfo{tokenUsage{t.Total, t.Total.Input + t.Total.Output}, tokenUsage{used, fill}}})
}

// Replace puts a summary and what goes with it in place of the conversation. The file keeps both.
func (t *Thread) Replace(summary string, items []chat.Item) {
	t.Items = items
	var history []chat.Record
	for _, it := range items {
		history = append(history, it.Record())
	}
	write(t, compacted, struct {
		Message string        `json:"message"`
		History []chat.Record `json:"replacement_history"`
	}{summary, history})
}
