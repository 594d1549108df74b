package thread

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/event"
	"hmm/pipeline/rollout"
)

const compacted event.Type = "compacted"

func (t *Thread) read(ctx context.Context, r io.Reader) error {
	damaged, last := 0, "\n"
	for batch := range event.Read(ctx, r) {
		if batch.Err != nil {
			return batch.Err
		}
		for i := range batch.Events {
			switch e := &batch.Events[i]; e.Type {
			case event.Invalid:
				damaged++
			case event.Blank:
			default:
				t.replay(e)
			}
			last = batch.Events[i].Raw
		}
	}
	if !strings.HasSuffix(last, "\n") {
		t.pending = append(t.pending, '\n')
	}
	if damaged > 0 {
		t.warn(fmt.Sprintf("thread %s has %d damaged line(s), which are left out", t.ID, damaged))
	}
	t.Items = chat.Pair(t.Items)
	return nil
}

func (t *Thread) replay(e *event.Event) {
	if ordinal := e.Object().Get("ordinal"); ordinal.Exists() {
		t.next = new(ordinal.Int() + 1)
	}
	payload := e.Object().Get("payload")
	switch e.Type {
	case rollout.SessionMeta:
		if payload.Get("history_base").IsObject() {
			t.warn("thread " + t.ID + " was forked by Codex, and what came before the fork is left out")
		}
	case rollout.ResponseItem:
		t.remember(payload)
	case compacted:
		t.replace(payload)
	case rollout.EventMessage:
		t.replayEvent(payload)
	}
}

func (t *Thread) remember(record gjson.Result) {
	if it, ok := chat.ParseRecord(record); ok && it.Kind != chat.Reasoning {
		t.Items = append(t.Items, it)
	}
}

func (t *Thread) replace(payload gjson.Result) {
	history := payload.Get("replacement_history")
	for _, record := range history.ForEach {
		// Only OpenAI can read a summary that it has encrypted, so the history that it stands for stays.
		if strings.Contains(record.Get("type").Str, "compaction") {
			return
		}
	}
	t.Items, t.Fill = nil, 0
	if !history.IsArray() {
		t.Items = append(t.Items, chat.NewContext(payload.Get("message").Str))
		return
	}
	for _, record := range history.ForEach {
		t.remember(record)
	}
}

func (t *Thread) replayEvent(payload gjson.Result) {
	switch payload.Get("type").Str {
	case "token_count":
		if info := payload.Get("info"); info.IsObject() {
			total := info.Get("total_token_usage")
			tokens := event.ParseTokens(total)
			t.Total = event.WireUsage{Input: tokens.Input, Cached: tokens.Cached, Output: tokens.Output, Reasoning: total.Get("reasoning_output_tokens").Int()}
			t.Fill = info.Get("last_token_usage.total_tokens").Int()
		}
	case "thread_rolled_back":
		for turns := payload.Get("num_turns").Int(); turns > 0 && len(t.Items) > 0; t.Items = t.Items[:len(t.Items)-1] {
			if t.Items[len(t.Items)-1].Kind == chat.User {
				turns--
			}
		}
	}
}
