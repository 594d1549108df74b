package provider

import (
	"cmp"

	"github.com/tidwall/gjson"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/event"
	"hmm/pipeline/turn"
)

// responses is OpenAI's Responses API.
var responses = format{"responses", encodeResponses, func(l Listener) decoder { return &responsesDecoder{listener: l} }, postOpenAI}

type responsesRequest struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions"`
	Input        []chat.Record   `json:"input"`
	Tools        []responsesTool `json:"tools,omitempty"`
	Reasoning    struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	Include  []string `json:"include,omitempty"`
	Tier     string   `json:"service_tier,omitempty"`
	CacheKey string   `json:"prompt_cache_key"`
	Store    bool     `json:"store"`
	Stream   bool     `json:"stream"`
}

type responsesTool struct {
	Type string `json:"type"`
	chat.Tool
	Strict bool `json:"strict"` // on unless it is turned off, and then no argument may be optional
}

func encodeResponses(c *Client, r Request) []byte {
	body := responsesRequest{Model: c.Model, Instructions: r.System, Tier: c.tier, CacheKey: r.Thread, Stream: true}
	body.Reasoning.Effort = c.effort
	// The public API sends it unasked when it stores nothing, and Codex asks its own backend.
	if c.name == turn.ChatGPT {
		body.Include = []string{"reasoning.encrypted_content"}
	}
	for _, it := range r.Items {
		if it.Kind != chat.Reasoning || it.Sealed != nil {
			body.Input = append(body.Input, it.Record())
		}
	}
	for _, tool := range r.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", Tool: tool})
	}
	return event.JSON(body)
}

type responsesDecoder struct {
	listener Listener
	Reply
	messages int
	whole    bool
}

func (d *responsesDecoder) feed(e gjson.Result) (last bool, err error) {
	switch kind := e.Get("type").Str; kind {
	case "response.output_text.delta", "response.refusal.delta":
		d.listener.Delta(d.messages, e.Get("delta").Str)
	case "response.output_item.done":
		if it, ok := chat.ParseRecord(e.Get("item")); ok && it.Kind.FromModel() {
			if d.Items = append(d.Items, it); it.Kind == chat.Assistant {
				d.messages++
			}
		}
	case "response.failed":
		return true, streamError(e.Get("response"))
	case "response.completed", "response.incomplete":
		if kind == "response.incomplete" {
			d.Stopped = cmp.Or(e.Get("response.incomplete_details.reason").Str, "incomplete")
		}
		d.Usage, d.whole = openAIUsage(e.Get("response.usage"), "input", "output"), true
	}
	return d.whole, nil
}

func (d *responsesDecoder) reply(bool) (Reply, bool) { return d.Reply, d.whole }

// openAIUsage reads the usage of either of OpenAI's APIs, which differ in two words.
func openAIUsage(usage gjson.Result, in, out string) event.WireUsage {
	return event.WireUsage{
		Input: usage.Get(in + "_tokens").Int(), Cached: usage.Get(in + "_tokens_details.cached_tokens").Int(),
		Output: usage.Get(out + "_tokens").Int(), Reasoning: usage.Get(out + "_tokens_details.reasoning_tokens").Int(),
	}
}
