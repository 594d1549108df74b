package event

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// Encode returns the line of an event whose other fields are those of body.
func Encode[T any](kind Type, body T) string { return join(`{"type":"`+string(kind)+`"`, body) + "\n" }

// join closes the object that head opens with the fields of body.
func join[T any](head string, body T) string {
	fields := marshal(body)[1:]
	if fields == "}" {
		return head + fields
	}
	return head + "," + fields
}

// Marshal encodes a value on one line, leaving <, > and & as they are.
func Marshal[T any](value T) (json.RawMessage, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

// JSON is Marshal for a value that can fail only by a bug.
func JSON[T any](value T) json.RawMessage {
	data, err := Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func marshal[T any](value T) string { return string(JSON(value)) }

// Failure is the body of an error, and the "error" of a failed turn.
type Failure struct {
	Message string `json:"message"`
}

// StartedThread returns the line that names a turn's thread.
func StartedThread(id string) string {
	return `{"type":"thread.started","thread_id":` + marshal(id) + "}\n"
}

// FailedTurn returns the line that closes a turn as failed.
func FailedTurn(message string) string {
	return `{"type":"turn.failed","error":` + marshal(Failure{message}) + "}\n"
}

// WireUsage is the usage of turn.completed, which is summed over the thread.
type WireUsage struct {
	Input      int64  `json:"input_tokens"`
	Cached     int64  `json:"cached_input_tokens"`
	CacheWrite *int64 `json:"cache_write_input_tokens,omitempty"`
	Output     int64  `json:"output_tokens"`
	Reasoning  int64  `json:"reasoning_output_tokens"`
}

// CompletedTurn returns the line that closes a turn that went well.
func CompletedTurn(total WireUsage) string {
	return `{"type":"turn.completed","usage":` + marshal(total) + "}\n"
}

// EncodeItem returns the line of an item, with the fields that Codex gives its type.
func EncodeItem(kind Type, it *Item) string {
	fields := []string{`"id":` + marshal(it.ID), `"type":` + marshal(it.Type)}
	add := func(name, json string) { fields = append(fields, `"`+name+`":`+cmp.Or(json, "null")) }
	switch it.Type {
	case AgentMessage, Reasoning, UserMessage:
		add("text", marshal(it.Text))
	case ItemWarning:
		add("message", marshal(it.Text))
	case WebSearch:
		add("query", marshal(it.Text))
	case TodoList:
		add("items", marshal(it.Steps))
	case FileChange:
		add("changes", marshal(it.Changes))
	case CollabToolCall:
		add("tool", marshal(it.Tool))
		add("prompt", marshal(it.Text))
	case CommandExecution:
		code := ""
		if it.Exited {
			code = marshal(it.ExitCode)
		}
		add("command", marshal(it.Text))
		add("aggregated_output", marshal(it.Output))
		add("exit_code", code)
	case MCPToolCall:
		result, failure := "", ""
		if it.Content != "" {
			result = `{"content":` + it.Content + `,"structured_content":` + cmp.Or(it.Structured, "null") + "}"
		} else if it.Output != "" {
			failure = marshal(Failure{it.Output})
		}
		add("server", marshal(it.Server))
		add("tool", marshal(it.Tool))
		add("arguments", it.Text)
		add("result", result)
		add("error", failure)
	}
	if it.Status != "" {
		add("status", marshal(it.Status))
	}
	return `{"type":"` + string(kind) + `","item":{` + strings.Join(fields, ",") + "}}\n"
}
