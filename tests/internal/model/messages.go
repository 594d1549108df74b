package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
)

// streamMessage plays a round as the events of Anthropic's Messages API.
func streamMessage(ctx context.Context, w http.ResponseWriter, r round) {
	w.Header().Set("Content-Type", "text/event-stream")
	id, index := rand.Text(), -1
	send := func(kind, fields string) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields)
		_ = http.NewResponseController(w).Flush()
	}
	inBlock := func(kind, fields string) { send("content_block_"+kind, fmt.Sprintf(`,"index":%d%s`, index, fields)) }
	start := func(block string) {
		index++
		inBlock("start", `,"content_block":`+block)
	}
	delta := func(kind, field, text string) {
		inBlock("delta", `,"delta":{"type":"`+kind+`_delta","`+field+`":`+quote(text)+`}`)
	}

	send("message_start", `,"message":{"id":"msg_`+id+`","type":"message","role":"assistant","content":[],`+
		`"usage":{"input_tokens":850,"cache_creation_input_tokens":50,"cache_read_input_tokens":100,"output_tokens":1}}`)
	if send("ping", ""); !pause(ctx, r.first) {
		return
	}
	if r.thought != "" {
		start(`{"type":"thinking","thinking":"","signature":""}`)
		delta("thinking", "thinking", r.thought)
		delta("signature", "signature", signature)
		inBlock("stop", "")
	}
	reason := "end_turn"
	if r.call != nil {
		name, pieces := halves(*r.call)
		reason = "tool_use"
		start(`{"type":"tool_use","id":"toolu_` + id + `","name":` + quote(name) + `,"input":{}}`)
		for _, piece := range pieces {
			delta("input_json", "partial_json", piece)
		}
	} else if start(`{"type":"text","text":""}`); !r.speak(ctx, func(word string) { delta("text", "text", word) }) {
		return
	}
	inBlock("stop", "")
	send("message_delta", `,"delta":{"stop_reason":`+quote(cmp.Or(r.stop, reason))+`},"usage":{"output_tokens":10}`)
	send("message_stop", "")
}
