package appserver

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"hmm/pipeline/event"
)

// events turns the server's notifications into the lines that exec would give.
type events struct {
	emit   func(line string) error
	err    error
	deltas bool

	thread  string
	early   []string          // warnings from before the thread was named
	ids     map[string]string // exec's item ids, by the server's
	patches map[string]string // by the server's item id, until they complete
	plan    []event.Step
	usage   event.WireUsage
	failure string
}

func newEvents(emit func(string) error, deltas bool) events {
	return events{emit: emit, deltas: deltas, ids: map[string]string{}, patches: map[string]string{}}
}

func (e *events) write(line string) {
	if err := e.emit(line); e.err == nil {
		e.err = err
	}
}

// id numbers items as exec does. An empty key gets a new number each time.
func (e *events) id(key string) string {
	key = cmp.Or(key, " "+strconv.Itoa(len(e.ids)))
	if e.ids[key] == "" {
		e.ids[strings.Clone(key)] = "item_" + strconv.Itoa(len(e.ids))
	}
	return e.ids[key]
}

func (e *events) start(thread string) {
	e.thread = thread
	e.write(event.StartedThread(thread))
	for _, message := range e.early {
		e.warn(message)
	}
}

func (e *events) warn(message string) {
	if e.thread == "" {
		e.early = append(e.early, message)
		return
	}
	e.write(event.EncodeItem(event.ItemCompleted, &event.Item{ID: e.id(""), Type: event.ItemWarning, Text: message}))
}

// notify takes a notification, and reports whether it ends the turn.
func (e *events) notify(method string, params gjson.Result) (over bool) {
	item := params.Get("item")
	if item.Get("type").Str == "fileChange" { // of any thread: another agent's patch is asked about too
		if delete(e.patches, item.Get("id").Str); method == "item/started" {
			e.patches[item.Get("id").Str] = patchText(item.Get("changes"))
		}
	}
	if thread := params.Get("threadId").Str; thread != "" && e.thread != "" && thread != e.thread {
		return false
	}
	switch method {
	case "warning":
		e.warn(params.Get("message").Str)
	case "configWarning", "deprecationNotice":
		e.warn(withDetails(params.Get("summary").Str, params.Get("details").Str))
	case "model/rerouted":
		e.warn("model rerouted: " + params.Get("fromModel").Str + " -> " + params.Get("toModel").Str)
	}
	if e.thread == "" {
		return false
	}
	switch method {
	case "turn/started":
		e.write(event.Encode(event.TurnStarted, struct{}{}))
	case "item/started":
		e.item(event.ItemStarted, item)
	case "item/completed":
		e.item(event.ItemCompleted, item)
	case "item/agentMessage/delta":
		if e.deltas {
			e.write(event.Encode(event.HmmDelta, event.Delta{ItemID: e.id(params.Get("itemId").Str), Text: params.Get("delta").Str}))
		}
	case "turn/plan/updated":
		e.planned(params.Get("plan"))
	case "thread/tokenUsage/updated":
		e.counted(params.Get("tokenUsage.total"))
	case "error":
		e.failure = errorText(params.Get("error"))
		e.write(event.Encode(event.Error, event.Failure{Message: e.failure}))
	case "turn/completed":
		e.completed(params.Get("turn"))
		return true
	}
	return false
}

func errorText(failure gjson.Result) string {
	return withDetails(failure.Get("message").Str, failure.Get("additionalDetails").Str)
}

func withDetails(message, details string) string {
	if details == "" {
		return message
	}
	return message + " (" + details + ")"
}

func (e *events) counted(total gjson.Result) {
	e.usage = event.WireUsage{
		Input: total.Get("inputTokens").Int(), Cached: total.Get("cachedInputTokens").Int(),
		Output: total.Get("outputTokens").Int(), Reasoning: total.Get("reasoningOutputTokens").Int(),
	}
	if written := total.Get("cacheWriteInputTokens"); written.Exists() { // exec has it in the same versions
		e.usage.CacheWrite = new(written.Int())
	}
}

func (e *events) planned(steps gjson.Result) {
	kind := event.ItemUpdated
	if e.plan == nil {
		kind = event.ItemStarted
	}
	e.plan = []event.Step{}
	for _, step := range steps.Array() {
		e.plan = append(e.plan, event.Step{Text: step.Get("step").Str, Completed: step.Get("status").Str == "completed"})
	}
	e.writePlan(kind)
}

func (e *events) writePlan(kind event.Type) {
	e.write(event.EncodeItem(kind, &event.Item{ID: e.id("plan"), Type: event.TodoList, Steps: e.plan}))
}

func (e *events) completed(turn gjson.Result) {
	if e.plan != nil {
		e.writePlan(event.ItemCompleted)
	}
	if status := turn.Get("status").Str; status == "completed" {
		e.write(event.CompletedTurn(e.usage))
	} else {
		e.write(event.FailedTurn(cmp.Or(errorText(turn.Get("error")), e.failure, status)))
	}
}

func (e *events) item(kind event.Type, item gjson.Result) {
	it := event.Item{Status: event.Status(snake(item.Get("status").Str))}
	switch item.Get("type").Str {
	case "agentMessage":
		it.Type, it.Text = event.AgentMessage, item.Get("text").Str
	case "reasoning":
		var parts []string
		for _, part := range item.Get("summary").Array() {
			parts = append(parts, part.Str)
		}
		it.Type, it.Text = event.Reasoning, strings.Join(parts, "\n")
	case "commandExecution":
		code := item.Get("exitCode")
		it.Type, it.Text, it.Output = event.CommandExecution, item.Get("command").Str, item.Get("aggregatedOutput").Str
		it.Exited, it.ExitCode = code.Type == gjson.Number, int(code.Int())
	case "fileChange":
		it.Type = event.FileChange
		for _, change := range item.Get("changes").Array() {
			it.Changes = append(it.Changes, event.Change{Path: change.Get("path").Str, Kind: change.Get("kind.type").Str})
		}
	case "mcpToolCall":
		it.Type, it.Server, it.Tool, it.Text = event.MCPToolCall, item.Get("server").Str, item.Get("tool").Str, item.Get("arguments").Raw
		it.Output, it.Content, it.Structured = item.Get("error.message").Str, item.Get("result.content").Raw, item.Get("result.structuredContent").Raw
	case "collabAgentToolCall":
		it.Type, it.Tool, it.Text = event.CollabToolCall, snake(item.Get("tool").Str), item.Get("prompt").Str
	case "webSearch":
		it.Type, it.Text = event.WebSearch, item.Get("query").Str
	default:
		return
	}
	// exec gives words only when they are whole.
	if (it.Type == event.AgentMessage || it.Type == event.Reasoning) && kind == event.ItemStarted || it.Type == event.Reasoning && it.Text == "" {
		return
	}
	it.ID = e.id(item.Get("id").Str)
	e.write(event.EncodeItem(kind, &it))
}

// snake turns inProgress into in_progress.
func snake(camel string) string {
	var b strings.Builder
	for _, r := range camel {
		if unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
