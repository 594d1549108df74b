// Package rollout reads the files in which Codex keeps its threads, as the
// events that `codex exec --json` would have given, and those it leaves out.
package rollout

import (
	"cmp"
	"strings"

	"hmm/pipeline/event"
)

// The records of a rollout that matter here.
const (
	SessionMeta  event.Type = "session_meta"
	TurnContext  event.Type = "turn_context"
	EventMessage event.Type = "event_msg"
	ResponseItem event.Type = "response_item"
)

// IsRecord reports whether a line of this type comes from a rollout.
func IsRecord(t event.Type) bool {
	return t == SessionMeta || t == TurnContext || t == EventMessage || t == ResponseItem
}

// Translator turns the records of one rollout into events.
type Translator struct {
	Emit func(*event.Event)

	// A turn that Codex ran is a task, with marks at both ends. In a rollout
	// written by another program, a turn runs from one prompt to the next.
	inTask, inTurn, answered bool
	failure                  string

	total, before event.Tokens
	context       event.Usage // the model, fill and window

	calls    map[string]*call // unanswered, by call id
	sessions map[int64]*call  // commands that are still running, by Codex's number
	ran      map[string]bool  // scripts reported since the last call in code mode
}

// Feed takes the next line. It ignores those that are not records.
func (t *Translator) Feed(line *event.Event) {
	if !IsRecord(line.Type) {
		return
	}
	switch payload := line.Object().Field("payload"); line.Type {
	case SessionMeta:
		if !t.inTurn && t.total == (event.Tokens{}) { // a fork repeats its parent's
			t.Emit(&event.Event{Type: event.ThreadStarted, ThreadID: payload.Text("id")})
		}
	case TurnContext:
		t.context.Model = payload.Text("model")
	case EventMessage:
		t.message(payload)
	case ResponseItem:
		t.response(payload)
	}
}

// End closes a last turn that has no mark of its own.
func (t *Translator) End() {
	if t.inTurn && !t.inTask && t.answered {
		t.close(&event.Event{Type: event.TurnCompleted})
	}
}

func (t *Translator) open(task bool) {
	t.End()
	t.inTask, t.inTurn, t.answered, t.failure, t.before = task, true, false, "", t.total
	t.calls, t.sessions, t.ran = map[string]*call{}, map[int64]*call{}, map[string]bool{}
	t.Emit(&event.Event{Type: event.TurnStarted})
}

func (t *Translator) close(e *event.Event) {
	t.inTask, t.inTurn = false, false
	t.Emit(e)
}

func (t *Translator) finished(it event.Item) {
	t.Emit(&event.Event{Type: event.ItemCompleted, Item: &it})
}

// message reads what Codex told its own interface.
func (t *Translator) message(payload event.Object) {
	switch kind := payload.Text("type"); {
	case kind == "task_started":
		t.open(true)
	case kind == "token_count":
		if info := payload.Get("info"); info.IsObject() {
			t.total = event.ParseTokens(info.Get("total_token_usage"))
			t.context.ContextTokens = info.Get("last_token_usage.total_tokens").Int()
			t.context.ContextWindow = info.Get("model_context_window").Int()
		}
	case !t.inTask: // such as the end of a command after its turn was interrupted
	case kind == "user_message":
		t.finished(event.Item{Type: event.UserMessage, Text: payload.Text("message")})
	case kind == "item_completed":
		t.item(payload.Field("item"))
	case kind == "patch_apply_end":
		t.patched(payload.Text("call_id"), payload)
	case kind == "mcp_tool_call_end":
		result := payload.Get("result")
		t.called(payload.Text("call_id"), payload.Field("invocation"), result.Get("Ok"), result.Get("Err").Str)
	case kind == "error":
		t.failure = payload.Text("message")
	case kind == "turn_aborted":
		t.close(&event.Event{Type: event.TurnFailed, Message: cmp.Or(payload.Text("reason"), "interrupted")})
	case kind == "task_complete":
		t.complete(payload)
	}
}

func (t *Translator) complete(payload event.Object) {
	usage := t.context
	usage.Tokens, usage.ElapsedMS = t.total.Since(t.before), payload.Get("duration_ms").Int()
	failure := payload.Field("error").Text("message")
	if failure == "" && !t.answered {
		// Codex 0.130 records a failed turn as one that has no answer.
		failure = cmp.Or(t.failure, "the turn ended without an answer")
	}
	t.Emit(&event.Event{Type: event.HmmUsage, Usage: &usage})
	if failure != "" {
		t.close(&event.Event{Type: event.TurnFailed, Message: failure})
	} else {
		t.close(&event.Event{Type: event.TurnCompleted})
	}
}

// response reads what the model saw and said.
func (t *Translator) response(payload event.Object) {
	kind := payload.Text("type")
	role := ""
	if kind == "message" {
		role = payload.Text("role")
	}
	switch {
	case role == "user":
		// In a task, the prompt has a record of its own, which no context can be mistaken for.
		if t.inTask {
			break
		}
		if text := event.JoinText(payload.Get("content")); !Injected(text) {
			t.open(false)
			t.finished(event.Item{Type: event.UserMessage, Text: text})
		}
	case !t.inTurn:
	case role == "assistant":
		t.answered = true
		t.finished(event.Item{Type: event.AgentMessage, Text: event.JoinText(payload.Get("content"))})
	case kind == "reasoning":
		t.finished(event.Item{Type: event.Reasoning, Text: event.JoinText(payload.Get("summary"))})
	case kind == "web_search_call":
		t.finished(event.Item{Type: event.WebSearch, Text: payload.Field("action").Text("query")})
	case kind == "function_call" || kind == "custom_tool_call":
		t.call(payload)
	case kind == "function_call_output" || kind == "custom_tool_call_output":
		t.result(payload)
	}
}

// Injected reports whether Codex, not the person, wrote a message in the user's role.
func Injected(text string) bool {
	for _, prefix := range []string{"<environment_context>", "<user_instructions>", "<turn_aborted>", "<skill>", "# AGENTS.md instructions"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
