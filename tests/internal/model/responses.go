package model

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const usage = `{"input_tokens":1000,"input_tokens_details":{"cached_tokens":100},` +
	`"output_tokens":10,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":1010}`

func quote(s string) string { return string(gjson.AppendJSONString(nil, s)) }

// streamResponse plays a round as the Responses API's server-sent events.
func streamResponse(ctx context.Context, w http.ResponseWriter, r round) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind, fields string) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", kind, fields)
		_ = http.NewResponseController(w).Flush()
	}
	var output []string
	item := func(json string) string { return fmt.Sprintf(`"output_index":%d,"item":%s`, len(output), json) }
	finish := func(json string) {
		send("response.output_item.done", item(json))
		output = append(output, json)
	}

	id := rand.Text()
	send("response.created", `"response":{"id":"resp_`+id+`"}`)
	if !pause(ctx, r.first) {
		return
	}
	if r.call != nil {
		finish(toolCall(id, *r.call))
	} else {
		if r.thought != "" {
			finish(`{"type":"reasoning","id":"rs_` + id + `","summary":[{"type":"summary_text","text":` + quote(r.thought) + `}]}`)
		}
		message := `{"type":"message","role":"assistant","id":"msg_` + id + `","content":[`
		send("response.output_item.added", item(message+"]}"))
		if !r.speak(ctx, func(word string) {
			send("response.output_text.delta", fmt.Sprintf(`"item_id":"msg_%s","output_index":%d,"content_index":0,"delta":%s`, id, len(output), quote(word)))
		}) {
			return
		}
		finish(message + `{"type":"output_text","text":` + quote(r.answer) + `}]}`)
	}
	if r.stop != "" {
		send("response.incomplete", `"response":{"incomplete_details":{"reason":`+quote(r.stop)+`},"usage":`+usage+`}`)
		return
	}
	send("response.completed", `"response":{"id":"resp_`+id+`","status":"completed","output":[`+strings.Join(output, ",")+`],"usage":`+usage+`}`)
}

func toolCall(id string, s step) string {
	head := `{"id":"fc_` + id + `","call_id":"call_` + id + `",`
	switch s.verb {
	case "patch":
		return head + `"type":"custom_tool_call","name":"apply_patch","input":` + quote(unescape.Replace(s.argument)) + `}`
	case "js":
		return head + `"type":"custom_tool_call","name":"exec","input":` + quote(s.argument) + `}`
	case "run":
		s.argument = `exec_command {"cmd":` + quote(s.argument) + `}`
	}
	name, arguments, _ := strings.Cut(s.argument, " ")
	if namespace, tool, ok := strings.Cut(name, "/"); ok {
		head, name = head+`"namespace":`+quote(namespace)+`,`, tool
	}
	return head + `"type":"function_call","name":` + quote(name) + `,"arguments":` + quote(arguments) + `}`
}
