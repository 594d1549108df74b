package model

import (
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// formats are the wire formats, by the end of their path.
var formats = map[string]func(context.Context, http.ResponseWriter, round){
	"responses": streamResponse, "completions": streamCompletion, "messages": streamMessage,
}

// signature is what seals a scripted model's reasoning and calls.
const signature = "c2lnbmVk"

// adapt fits a round to the tools of hmm-agent, which has no namespaces, and no tools when it asks for a summary.
func (r Request) adapt(round *round) {
	tools := r.Body.Get("tools")
	switch c := round.call; {
	case c == nil:
	case tools.Get("0.name").Str+tools.Get("0.function.name").Str == "sh":
		if c.verb == "run" {
			c.verb, c.argument = "call", `sh {"command":`+quote(c.argument)+`}`
		}
		name, arguments, _ := strings.Cut(c.argument, " ")
		c.argument = strings.Replace(name, "/", "__", 1) + " " + arguments
	case !tools.Exists() && strings.HasPrefix(r.Prompt(), "## "):
		round.call = nil
	}
}

// messagesProgress is progress for the two formats that have "messages".
func messagesProgress(messages gjson.Result) (prompt string, results int) {
	for _, m := range messages.Array() {
		content := m.Get("content")
		text, answers := content.Str, len(content.Get(`#(type=="tool_result")#`).Array())
		for _, part := range content.Get("#.text").Array() {
			text += part.Str
		}
		switch role := m.Get("role").Str; {
		case role == "tool":
			results++
		case role != "user":
		case strings.Contains(text, "[[") || results+answers == 0 && text != "":
			prompt, results = text, 0
		default: // what follows a result may be a picture, or a hook's remark
			results += answers
		}
		if m.Get("role").Str == "assistant" && !m.Get("tool_calls").Exists() && !content.Get(`#(type=="tool_use")`).Exists() {
			results = 0
		}
	}
	return prompt, results
}

// fault returns what a real provider would refuse in a list of messages.
func (r Request) fault() string {
	due, used, last := map[string]bool{}, map[string]bool{}, ""
	for _, m := range r.Body.Get("messages").Array() {
		role, content := m.Get("role").Str, m.Get("content")
		for _, id := range append(content.Get("#.tool_use_id").Array(), m.Get("tool_call_id").Array()...) {
			if !due[id.Str] {
				return "a result has no call: " + id.Str
			}
			delete(due, id.Str)
		}
		calls := append(m.Get("tool_calls.#.id").Array(), content.Get(`#(type=="tool_use")#.id`).Array()...)
		switch {
		case role != "tool" && len(due) > 0:
			return "a call has no result"
		case role != "tool" && role == last:
			return "the roles do not alternate"
		case content.Get(`#(type=="thinking")`).Exists() && content.Get(`#(type=="thinking").signature`).Str != signature:
			return "a thinking block has the wrong signature"
		}
		for _, id := range calls {
			if used[id.Str] {
				return "two calls have the id " + id.Str
			}
			due[id.Str], used[id.Str] = true, true
		}
		last = role
	}
	if len(due) > 0 {
		return "a call has no result"
	}
	return ""
}

// halves splits the arguments of a call, which providers send in pieces.
func halves(s step) (name string, pieces []string) {
	name, arguments, _ := strings.Cut(s.argument, " ")
	runes := []rune(arguments)
	return name, []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}
