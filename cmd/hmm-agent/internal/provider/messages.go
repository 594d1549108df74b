package provider

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/event"
)

// messages is Anthropic's Messages API.
var messages = format{"v1/messages", encodeMessages, newMessagesDecoder, postAnthropic}

// maxReplyTokens is a limit that this API requires.
const maxReplyTokens = 32_000

type tag struct {
	Type string `json:"type"`
}

type messagesRequest struct {
	Model     string         `json:"model"`
	MaxTokens int            `json:"max_tokens"`
	System    []content      `json:"system"`
	Messages  []message      `json:"messages"`
	Tools     []messagesTool `json:"tools,omitempty"`
	Thinking  tag            `json:"thinking,omitzero"`
	Output    struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	Cache  tag  `json:"cache_control"`
	Stream bool `json:"stream"`
}

type messagesTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type message struct {
	Role    string    `json:"role"`
	Content []content `json:"content"`
}

type content struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Source    imageSource     `json:"source,omitzero"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	CallID    string          `json:"tool_use_id,omitempty"`
	Content   []content       `json:"content,omitempty"`
	Failed    bool            `json:"is_error,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"` // required, even where it is empty
	Signature string          `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

func encodeMessages(c *Client, r Request) []byte {
	body := messagesRequest{Model: c.Model, MaxTokens: maxReplyTokens, System: contents(chat.Item{Text: r.System}), Cache: tag{"ephemeral"}, Stream: true}
	switch c.effort {
	case "":
	case "none":
		body.Thinking.Type = "disabled"
	case "minimal":
		body.Thinking.Type, body.Output.Effort = "adaptive", string(anthropic.OutputConfigEffortLow)
	default:
		body.Thinking.Type, body.Output.Effort = "adaptive", c.effort
	}
	for side := range sides(r.Items) {
		m := message{Role: "user"}
		if side[0].Kind.FromModel() {
			m.Role = "assistant"
		}
		for _, it := range side {
			m.Content = append(m.Content, contents(it)...)
		}
		if len(m.Content) > 0 {
			body.Messages = append(body.Messages, m)
		}
	}
	for _, tool := range r.Tools {
		body.Tools = append(body.Tools, messagesTool{tool.Name, tool.Description, tool.Parameters})
	}
	return event.JSON(body)
}

func contents(it chat.Item) (all []content) {
	switch it.Kind {
	case chat.Call:
		return []content{{Type: "tool_use", ID: it.CallID, Name: it.Name, Input: json.RawMessage(it.Text)}}
	case chat.Reasoning:
		var sealed content
		if json.Unmarshal(it.Sealed, &sealed) != nil {
			return nil
		}
		return []content{sealed}
	}
	for _, image := range it.Images {
		mediaType, data, _ := strings.Cut(strings.TrimPrefix(image, "data:"), ";base64,")
		all = append(all, content{Type: "image", Source: imageSource{"base64", mediaType, data}})
	}
	if strings.TrimSpace(it.Text) != "" { // a blank block is refused
		all = append(all, content{Type: "text", Text: it.Text})
	}
	if it.Kind == chat.Result {
		return []content{{Type: "tool_result", CallID: it.CallID, Content: all, Failed: it.Failed}}
	}
	return all
}

// block is a part of a reply that is still arriving.
type block struct {
	id, name     string
	text, sealed growing
	start        gjson.Result // as Anthropic announced it
}

type messagesDecoder struct {
	listener Listener
	Reply
	open     map[int64]*block // by index
	messages int
	whole    bool

	fresh, written int64 // tokens of input that the cache did not serve
}

func newMessagesDecoder(l Listener) decoder {
	return &messagesDecoder{listener: l, open: map[int64]*block{}}
}

func (d *messagesDecoder) feed(e gjson.Result) (last bool, err error) {
	index := e.Get("index").Int()
	b := cmp.Or(d.open[index], &block{})
	switch e.Get("type").Str {
	case "message_start":
		d.count(e.Get("message.usage"))
	case "content_block_start":
		d.open[index] = &block{start: e.Get("content_block")}
		d.add(d.open[index], e.Get("content_block"))
	case "content_block_delta":
		d.add(b, e.Get("delta"))
	case "content_block_stop":
		d.closeBlock(b)
		delete(d.open, index)
	case "message_delta":
		d.count(e.Get("usage"))
		switch reason := anthropic.StopReason(e.Get("delta.stop_reason").Str); reason {
		case "", anthropic.StopReasonEndTurn, anthropic.StopReasonToolUse, anthropic.StopReasonStopSequence:
		default:
			d.Stopped = string(reason)
		}
	case "message_stop":
		d.whole = true
	}
	return d.whole, nil
}

func (d *messagesDecoder) add(b *block, piece gjson.Result) {
	text := piece.Get("text").Str
	if text != "" {
		d.listener.Delta(d.messages, text)
	}
	b.text.add(text + piece.Get("thinking").Str + piece.Get("partial_json").Str)
	b.sealed.add(piece.Get("signature").Str)
}

func (d *messagesDecoder) closeBlock(b *block) {
	text := string(b.text)
	switch kind := b.start.Get("type").Str; kind {
	case "text":
		if strings.TrimSpace(text) != "" {
			d.Items = append(d.Items, chat.Item{Kind: chat.Assistant, Text: text})
			d.messages++
		}
	case "tool_use":
		d.Items = append(d.Items, chat.NewCall(b.start.Get("id").Str, b.start.Get("name").Str, cmp.Or(text, b.start.Get("input").Raw)))
	case "thinking":
		sealed := content{Type: kind, Thinking: &text, Signature: string(b.sealed)}
		d.Items = append(d.Items, chat.Item{Kind: chat.Reasoning, Text: text, Sealed: event.JSON(sealed)})
	case "redacted_thinking":
		d.Items = append(d.Items, chat.Item{Kind: chat.Reasoning, Sealed: event.JSON(content{Type: kind, Data: b.start.Get("data").Str})})
	}
}

// count takes running totals. Here input_tokens leaves out what the cache read and wrote.
func (d *messagesDecoder) count(usage gjson.Result) {
	d.fresh = max(d.fresh, usage.Get("input_tokens").Int())
	d.written = max(d.written, usage.Get("cache_creation_input_tokens").Int())
	d.Usage.Cached = max(d.Usage.Cached, usage.Get("cache_read_input_tokens").Int())
	d.Usage.Output = max(d.Usage.Output, usage.Get("output_tokens").Int())
	d.Usage.Input = d.fresh + d.written + d.Usage.Cached
}

func (d *messagesDecoder) reply(bool) (Reply, bool) { return d.Reply, d.whole }
