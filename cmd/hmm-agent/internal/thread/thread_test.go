package thread

import (
	"context"
	"strings"
	"testing"

	"hmm/cmd/hmm-agent/internal/chat"
)

func said(role, text string) string {
	return `{"type":"response_item","payload":{"type":"message","role":"` + role + `","content":[{"text":"` + text + `"}]}}` + "\n"
}

func called(id string) string {
	return `{"type":"response_item","payload":{"type":"function_call","call_id":"` + id + `","name":"f"}}` + "\n"
}

func answered(id, text string) string {
	return `{"type":"response_item","payload":{"type":"function_call_output","call_id":"` + id + `","output":"` + text + `"}}` + "\n"
}

var (
	exchange  = said("user", "q") + said("assistant", "a")
	histories = map[string]string{
		"\ufeff" + strings.ReplaceAll(exchange, "\n", "\r\n"):                                              "q|a",
		said("developer", "rules") + said("user", "<environment_context>") + exchange + `{"ty`:             "q|a",
		called("1") + called("2") + said("user", "q") + answered("2", "r") + answered("3", "x"):            "1{}|2{}|1The call was interrupted.|2r|q",
		called("a.b") + answered("a.b", "r") + called("a.b") + answered("a.b", "s"):                        "a_b{}|a_br|call_2{}|call_2s",
		exchange + exchange + `{"type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":1}}`: "q|a",
		exchange + `{"type":"compacted","payload":{"message":"s"}}`:                                        chat.NewContext("s").Text,
		exchange + `{"type":"compacted","payload":{"replacement_history":[{"type":"compaction"}]}}`:        "q|a",
	}
)

func load(t *testing.T, rollout string) []chat.Item {
	thread := &Thread{warn: func(string) {}}
	if err := thread.read(context.Background(), strings.NewReader(rollout)); err != nil {
		t.Fatal(err)
	}
	return thread.Items
}

func TestARolloutBecomesAHistoryThatAnyProviderTakes(t *testing.T) {
	for rollout, want := range histories {
		var texts []string
		for _, it := range load(t, rollout) {
			texts = append(texts, it.CallID+it.Text)
		}
		if got := strings.Join(texts, "|"); got != want {
			t.Errorf("got %q, want %q, from:\n%s", got, want, rollout)
		}
	}
}

// FuzzRollout holds that each call has an id of its own, and its result before any message.
func FuzzRollout(f *testing.F) {
	for rollout := range histories {
		f.Add(rollout)
	}
	f.Fuzz(func(t *testing.T, rollout string) {
		used, due := map[string]bool{}, []string{}
		for _, it := range append(load(t, rollout), chat.Item{Kind: chat.User}) {
			switch {
			case it.Kind == chat.Call && !used[it.CallID]:
				used[it.CallID], due = true, append(due, it.CallID)
			case it.Kind == chat.Result && len(due) > 0 && due[0] == it.CallID:
				due = due[1:]
			case it.Kind == chat.Call || it.Kind == chat.Result || len(due) > 0:
				t.Fatalf("%+v is out of place, with %q due", it, due)
			}
		}
	})
}
