package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
)

// streamCompletion plays a round as the chunks of Chat Completions.
func streamCompletion(ctx context.Context, w http.ResponseWriter, r round) {
	w.Header().Set("Content-Type", "text/event-stream")
	id := rand.Text()
	send := func(fields string) {
		_, _ = fmt.Fprintf(w, "data: {\"id\":\"chatcmpl-%s\",\"object\":\"chat.completion.chunk\",%s}\n\n", id, fields)
		_ = http.NewResponseController(w).Flush()
	}
	delta := func(fields string) { send(`"choices":[{"index":0,"delta":{` + fields + `},"finish_reason":null}]`) }

	delta(`"role":"assistant","content":""`)
	if !pause(ctx, r.first) {
		return
	}
	if r.thought != "" {
		delta(`"reasoning_content":` + quote(r.thought))
	}
	finish := "stop"
	if r.call != nil {
		name, pieces := halves(*r.call)
		finish = "tool_calls"
		delta(`"tool_calls":[{"index":0,"id":"call_` + id + `","type":"function","function":{"name":` + quote(name) +
			`,"arguments":""},"extra_content":{"google":{"thought_signature":"` + signature + `"}}}]`)
		for _, piece := range pieces {
			delta(`"tool_calls":[{"index":0,"function":{"arguments":` + quote(piece) + `}}]`)
		}
	} else if !r.speak(ctx, func(word string) { delta(`"content":` + quote(word)) }) {
		return
	}
	send(`"choices":[{"index":0,"delta":{},"finish_reason":` + quote(cmp.Or(r.stop, finish)) + `}]`)
	send(`"choices":[],"usage":{"prompt_tokens":1000,"prompt_tokens_details":{"cached_tokens":100},"completion_tokens":10,"total_tokens":1010}`)
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}
