package provider

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/event"
)

// completions is Chat Completions, as Gemini, Ollama, llama.cpp and OpenRouter speak it.
var completions = format{"chat/completions", encodeCompletions, newCompletionsDecoder, postOpenAI}

type completionsRequest struct {
	Model    string               `json:"model"`
	Messages []completionsMessage `json:"messages"`
	Tools    []completionsTool    `json:"tools,omitempty"`
	Effort   string               `json:"reasoning_effort,omitempty"`
	Stream   bool                 `json:"stream"`
	Options  struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
}

type completionsTool struct {
	Type     string    `json:"type"`
	Function chat.Tool `json:"function"`
}

type completionsMessage struct {
	Role    string            `json:"role"`
	Content json.RawMessage   `json:"content,omitempty"`
	CallID  string            `json:"tool_call_id,omitempty"`
	Calls   []completionsCall `json:"tool_calls,omitempty"`
	thoughts
}

type completionsCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// Extra holds Gemini's thought signature, without which it refuses the next step.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type completionsPart struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

// thoughts is the reasoning that a server wants back beside its calls.
type thoughts struct {
	Content growing  `json:"reasoning_content,omitempty"` // llama.cpp, DeepSeek
	Details []detail `json:"reasoning_details,omitempty"` // OpenRouter
}

type detail struct {
	Type      string  `json:"type"`
	ID        string  `json:"id,omitempty"`
	Format    string  `json:"format,omitempty"`
	Index     int     `json:"index"`
	Text      growing `json:"text,omitempty"`
	Summary   growing `json:"summary,omitempty"`
	Data      string  `json:"data,omitempty"`
	Signature string  `json:"signature,omitempty"`
}

// growing is a string that arrives in pieces.
type growing []byte

func (g *growing) add(piece string)            { *g = append(*g, piece...) }
func (g growing) MarshalText() ([]byte, error) { return g, nil }
func (g *growing) UnmarshalText(text []byte) error {
	g.add(string(text))
	return nil
}

func encodeCompletions(c *Client, r Request) []byte {
	body := completionsRequest{Model: c.Model, Effort: c.effort, Stream: true}
	body.Options.Usage = true
	body.Messages = []completionsMessage{{Role: "system", Content: event.JSON(r.System)}}
	// The chat templates of local models insist that the roles alternate.
	for side := range sides(r.Items) {
		body.Messages = append(body.Messages, completionsMessages(side)...)
	}
	for _, tool := range r.Tools {
		body.Tools = append(body.Tools, completionsTool{"function", tool})
	}
	return event.JSON(body)
}

// completionsMessages converts all that one side says before the other speaks.
func completionsMessages(side []chat.Item) (all []completionsMessage) {
	m := completionsMessage{Role: "user"}
	if side[0].Kind.FromModel() {
		m.Role = "assistant"
	}
	var texts []string
	var parts []completionsPart
	for _, it := range side {
		switch it.Kind {
		case chat.Result:
			all = append(all, completionsMessage{Role: "tool", CallID: it.CallID, Content: event.JSON(it.Text)})
		case chat.Reasoning:
			_ = json.Unmarshal(it.Sealed, &m.thoughts) // the decoder wrote it
		case chat.Call:
			call := completionsCall{ID: it.CallID, Type: "function", Extra: it.Sealed}
			call.Function.Name, call.Function.Arguments = it.Name, it.Text
			m.Calls = append(m.Calls, call)
		default:
			texts = append(texts, it.Text)
		}
		// A tool's message cannot hold a picture, so it follows as the user's.
		for _, image := range it.Images {
			part := completionsPart{Type: "image_url"}
			part.Image.URL = image
			parts = append(parts, part)
		}
	}
	switch text := strings.Join(texts, "\n\n"); {
	case len(parts) > 0:
		m.Content = event.JSON(append(parts, completionsPart{Type: "text", Text: cmp.Or(text, "The image is above.")}))
	case text != "":
		m.Content = event.JSON(text)
	case len(m.Calls) == 0:
		return all
	}
	return append(all, m)
}

type completionsDecoder struct {
	listener Listener
	Reply
	text, reasoning growing
	thoughts        thoughts
	calls           []*block
	byIndex         map[int64]*block
	finish          string
}

func newCompletionsDecoder(l Listener) decoder {
	return &completionsDecoder{listener: l, byIndex: map[int64]*block{}}
}

// feed never sees the last event, since the usage comes after the finish reason.
func (d *completionsDecoder) feed(e gjson.Result) (last bool, err error) {
	if usage := e.Get("usage"); usage.IsObject() {
		d.Usage = openAIUsage(usage, "prompt", "completion")
	}
	choice := e.Get("choices.0")
	d.finish = cmp.Or(choice.Get("finish_reason").Str, d.finish)
	delta := choice.Get("delta")
	if text := delta.Get("content").Str + delta.Get("refusal").Str; text != "" {
		d.text.add(text)
		d.listener.Delta(0, text)
	}
	thought := delta.Get("reasoning_content").Str
	d.thoughts.Content.add(thought)
	d.reasoning.add(cmp.Or(thought, delta.Get("reasoning").Str))
	for _, piece := range delta.Get("reasoning_details").Array() {
		d.addDetail(piece)
	}
	for _, piece := range delta.Get("tool_calls").Array() {
		d.addCall(piece)
	}
	return false, nil
}

func (d *completionsDecoder) addDetail(piece gjson.Result) {
	var next detail
	_ = json.Unmarshal([]byte(piece.Raw), &next) // a field of another type is left out
	if details := d.thoughts.Details; len(details) > 0 && next.Data == "" {
		if last := &details[len(details)-1]; last.Type == next.Type && last.Index == next.Index {
			last.Text, last.Summary = append(last.Text, next.Text...), append(last.Summary, next.Summary...)
			last.Signature = cmp.Or(next.Signature, last.Signature)
			return
		}
	}
	d.thoughts.Details = append(d.thoughts.Details, next)
}

// addCall tells calls apart by id as well as by index: Gemini sends each whole, and with no index.
func (d *completionsDecoder) addCall(piece gjson.Result) {
	index, id, name := piece.Get("index"), piece.Get("id").Str, piece.Get("function.name").Str
	call := d.byIndex[index.Int()]
	if call == nil || name != "" && (id != "" && id != call.id || !index.Exists()) {
		call = &block{}
		d.calls, d.byIndex[index.Int()] = append(d.calls, call), call
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.text.add(piece.Get("function.arguments").String())
	if extra := piece.Get("extra_content"); extra.IsObject() {
		call.sealed = growing(extra.Raw)
	}
}

func (d *completionsDecoder) reply(done bool) (Reply, bool) {
	r := d.Reply
	if len(d.reasoning) > 0 || len(d.thoughts.Details) > 0 {
		r.Items = append(r.Items, chat.Item{Kind: chat.Reasoning, Text: string(d.reasoning), Sealed: event.JSON(d.thoughts)})
	}
	if strings.TrimSpace(string(d.text)) != "" {
		r.Items = append(r.Items, chat.Item{Kind: chat.Assistant, Text: string(d.text)})
	}
	for _, call := range d.calls {
		it := chat.NewCall(call.id, call.name, string(call.text))
		it.Sealed = json.RawMessage(call.sealed)
		r.Items = append(r.Items, it)
	}
	// Servers have many words for a proper end, so it is the others that are listed.
	if mentions(d.finish, "length", "filter", "error", "malformed") {
		r.Stopped = d.finish
	}
	return r, done || d.finish != ""
}
