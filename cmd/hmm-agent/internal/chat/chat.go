// Package chat is a conversation in a form that belongs to no provider.
package chat

import (
	"encoding/json"
	"strings"

	"hmm/pipeline/event"
)

// Kind says what an item is.
type Kind int

// The kinds of item.
const (
	User    Kind = iota
	Context      // what a hook or a summary adds
	Result
	Assistant
	Reasoning
	Call
)

// FromModel reports whether the model writes items of this kind.
func (k Kind) FromModel() bool { return k >= Assistant }

// Item is one step of a conversation.
type Item struct {
	Kind Kind
	// Text is a message, a call's arguments or its result.
	Text   string
	Images []string // data URLs

	CallID, Name string
	Failed       bool
	// Phase tells OpenAI's commentary from its final answer.
	Phase string
	// Sealed is signed or encrypted reasoning. A provider needs it back only
	// within the turn, and another would refuse it, so it is never stored.
	Sealed json.RawMessage
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// NewCall returns a call whose arguments are a JSON object, which is all that
// some providers accept in a history. Any other text becomes its field "input".
func NewCall(id, name, arguments string) Item {
	switch arguments = strings.TrimSpace(arguments); {
	case arguments == "":
		arguments = "{}"
	case arguments[0] != '{' || !json.Valid([]byte(arguments)):
		arguments = `{"input":` + string(event.JSON(arguments)) + "}"
	}
	return Item{Kind: Call, CallID: id, Name: Identifier(name), Text: strings.ToValidUTF8(arguments, "\ufffd")}
}

// Identifier makes a tool's name or a call's id one that every provider takes.
func Identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if name == "" {
		return "_"
	}
	return name[:min(len(name), 64)]
}
