package chat

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"hmm/pipeline/event"
	"hmm/pipeline/rollout"
)

// The tags mark the context that hmm-agent added. Codex's own describes tools
// and permissions that do not apply here.
const (
	openContext  = "<hmm_context>\n"
	closeContext = "\n</hmm_context>"
)

// NewContext returns an item that informs the model, and is not the person's.
func NewContext(text string) Item {
	return Item{Kind: Context, Text: openContext + text + closeContext}
}

// Record is an item as the Responses API has it, and so a Codex rollout.
type Record struct {
	Type      string          `json:"type"`
	Role      string          `json:"role,omitempty"`
	Content   []part          `json:"content,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Output    json.RawMessage `json:"output,omitempty"`
	Summary   json.RawMessage `json:"summary,omitempty"`
	Encrypted json.RawMessage `json:"encrypted_content,omitempty"`
}

type part struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image string `json:"image_url,omitempty"`
}

func (it Item) parts(textType string) (parts []part) {
	for _, image := range it.Images {
		parts = append(parts, part{Type: "input_image", Image: image})
	}
	if it.Text != "" {
		parts = append(parts, part{Type: textType, Text: it.Text})
	}
	return parts
}

// Record converts an item.
func (it Item) Record() Record {
	switch it.Kind {
	case User:
		return Record{Type: "message", Role: "user", Content: it.parts("input_text")}
	case Context:
		return Record{Type: "message", Role: "developer", Content: it.parts("input_text")}
	case Assistant:
		return Record{Type: "message", Role: "assistant", Content: it.parts("output_text"), Phase: it.Phase}
	case Reasoning:
		return Record{Type: "reasoning", Summary: event.JSON(append([]part{}, it.parts("summary_text")...)), Encrypted: it.Sealed}
	case Call:
		return Record{Type: "function_call", CallID: it.CallID, Name: it.Name, Arguments: it.Text}
	default:
		output := event.JSON(it.Text)
		if len(it.Images) > 0 {
			output = event.JSON(it.parts("input_text"))
		}
		return Record{Type: "function_call_output", CallID: it.CallID, Output: output}
	}
}

// ParseRecord reads a record. It reports false for one that has nothing to say here.
func ParseRecord(record gjson.Result) (it Item, ok bool) {
	get := func(path string) string { return record.Get(path).Str }
	switch get("type") {
	case "message":
		return parseMessage(record)
	case "reasoning":
		it = parseContent(Reasoning, record.Get("summary"))
		if sealed := get("encrypted_content"); sealed != "" {
			it.Sealed = event.JSON(sealed)
		}
		return it, true
	case "function_call", "custom_tool_call":
		name := get("name")
		if namespace := get("namespace"); namespace != "" {
			name = strings.TrimSuffix(namespace, "__") + "__" + name
		}
		return NewCall(get("call_id"), name, get("arguments")+get("input")), true
	case "function_call_output", "custom_tool_call_output":
		it = parseContent(Result, record.Get("output"))
		it.CallID = get("call_id")
		return it, true
	default:
		return it, false
	}
}

func parseMessage(record gjson.Result) (it Item, ok bool) {
	switch content := record.Get("content"); record.Get("role").Str {
	case "assistant":
		it = parseContent(Assistant, content)
		it.Phase = record.Get("phase").Str
	case "user":
		if it = parseContent(User, content); rollout.Injected(it.Text) {
			return it, false
		}
	default:
		it = parseContent(Context, content)
		return it, strings.HasPrefix(it.Text, openContext)
	}
	return it, strings.TrimSpace(it.Text) != "" || len(it.Images) > 0
}

func parseContent(kind Kind, content gjson.Result) Item {
	it := Item{Kind: kind, Text: content.Str}
	if !content.IsArray() {
		return it
	}
	var texts []string
	for _, part := range content.ForEach {
		if text := part.Get("text").Str + part.Get("refusal").Str; text != "" {
			texts = append(texts, text)
		} else if image := part.Get("image_url").Str; strings.HasPrefix(image, "data:") {
			it.Images = append(it.Images, image)
		}
	}
	it.Text = strings.Join(texts, "\n")
	return it
}
