package provider

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/turn"
)

type deaf struct{}

func (deaf) Delta(int, string)     {}
func (deaf) Retry(int, int, error) {}

// decode reads a stream of one event a line.
func decode(f format, events string) (Reply, error) {
	body := "data: " + strings.ReplaceAll(strings.TrimSpace(events), "\n", "\r\n\r\n: alive\r\n\r\ndata: ") + "\r\n\r\n"
	return readStream(&http.Response{Body: io.NopCloser(strings.NewReader(body))}, f.decode(deaf{}), func() {})
}

// echoes are replies, and what the next request must hold of them.
var echoes = []struct {
	name   string
	format format
	events string
	want   string
}{
	{"OpenAI's encrypted reasoning, without the ids of items that it never stored", responses, `
{"type":"response.output_item.done","item":{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"E"}}
{"type":"response.output_item.done","item":{"type":"reasoning","id":"rs_2","summary":[]}}
{"type":"response.output_item.done","item":{"type":"message","id":"m","role":"assistant","phase":"commentary","content":[{"type":"refusal","refusal":"no"}]}}
{"type":"response.completed","response":{"error":null}}`,
		`"input":[{"type":"reasoning","summary":[],"encrypted_content":"E"},{"type":"message","role":"assistant","content":[{"type":"output_text","text":"no"}],"phase":"commentary"}]`},
	{"Gemini's whole calls with no index", completions, `
{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"S"}}}]}}]}
{"choices":[{"delta":{"tool_calls":[{"id":"","function":{"name":"g","arguments":"{\"n\":1}"}}]},"finish_reason":"stop"}]}`,
		`"arguments":"{}"},"extra_content":{"google":{"thought_signature":"S"}}},{"id":"","type":"function","function":{"name":"g","arguments":"{\"n\":1}"}}]`},
	{"calls whose pieces are interleaved", completions, `
{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"x\""}},{"index":1,"id":"b","function":{"name":"g"}}]}}]}
{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":":1}"}},{"index":1,"function":{"arguments":"oops"}}]}}]}
[DONE]`,
		`"arguments":"{\"x\":1}"}},{"id":"b","type":"function","function":{"name":"g","arguments":"{\"input\":\"oops\"}"}}]`},
	{"OpenRouter's reasoning in pieces", completions, `
{"choices":[{"delta":{"reasoning":"a","reasoning_details":[{"type":"reasoning.text","index":0,"text":"a","format":"F"}]}}]}
{"choices":[{"delta":{"reasoning":"b","reasoning_details":[{"type":"reasoning.text","index":0,"text":"b","signature":"S"}]}}]}
{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":null}]}}]}
{"choices":[{"delta":{"content":"hi"},"finish_reason":"eos"}]}`,
		`"content":"hi","reasoning_details":[{"type":"reasoning.text","format":"F","index":0,"text":"ab","signature":"S"}]}`},
	{"Anthropic's hidden thinking, and a call with no input", messages, `
{"type":"content_block_start","content_block":{"type":"thinking","thinking":""}}
{"type":"content_block_delta","delta":{"type":"signature_delta","signature":"S"}}
{"type":"content_block_stop"}
{"type":"content_block_start","content_block":{"type":"redacted_thinking","data":"D"}}
{"type":"content_block_stop"}
{"type":"content_block_start","content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}
{"type":"content_block_stop"}
{"type":"message_stop"}`,
		`[{"type":"thinking","thinking":"","signature":"S"},{"type":"redacted_thinking","data":"D"},{"type":"tool_use","id":"a","name":"f","input":{}}]`},
}

func TestAReplyGoesBackAsItsProviderNeedsIt(t *testing.T) {
	for _, c := range echoes {
		reply, err := decode(c.format, c.events)
		if body := string(c.format.encode(&Client{}, Request{Items: reply.Items})); err != nil || reply.Stopped != "" || !strings.Contains(body, c.want) {
			t.Errorf("%s: %v\nwant %s\n  in %s", c.name, err, c.want, body)
		}
	}
}

func TestOnlyAPassingFailureInAStreamIsRetried(t *testing.T) {
	for _, c := range []struct {
		format              format
		events, says        string
		transient, overflow bool
	}{
		{responses, `{"type":"response.failed","response":{"error":{"code":"server_error","message":"oh"}}}`, "oh", true, false},
		{responses, `{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"long"}}}`, "long", false, true},
		{responses, `{"type":"error","code":"insufficient_quota","message":"pay"}`, "pay", false, false},
		{messages, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, "Overloaded", true, false},
		{completions, `{"error":{"code":502,"message":"upstream"},"choices":[{"finish_reason":"error"}]}`, "upstream", true, false},
		{completions, `{"error":"no such model"}`, "no such model", false, false},
		{completions, `{"choices":[{"delta":{"content":"torn`, "not JSON", true, false},
		{messages, strings.Repeat("[", 1<<20), "not JSON", true, false},
	} {
		_, err := decode(c.format, c.events)
		if e, ok := errors.AsType[*Error](err); !ok || !strings.Contains(e.message, c.says) || e.transient != c.transient || e.Overflow() != c.overflow {
			t.Errorf("%.100s: got %#v", c.events, err)
		}
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	for name, variable := range map[string]string{turn.OpenAI: "OPENAI_BASE_URL", turn.Anthropic: "ANTHROPIC_BASE_URL"} {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if calls.Add(1) == 1 {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			w.Header().Set("Content-Type", "text/html")
		}))
		defer server.Close()
		t.Setenv(variable, server.URL)
		client, _ := New(&turn.AgentOptions{Provider: name}, "", "key")
		start := time.Now()
		_, err := client.Respond(context.Background(), Request{}, deaf{})
		if took := time.Since(start); took < time.Second || err == nil || !strings.Contains(err.Error(), "check the base URL") {
			t.Errorf("%s: want a second's wait, and then a page that is no API; got %v after %s", name, err, took)
		}
	}
}

// FuzzStream holds that whatever a server sends, the next request is JSON.
func FuzzStream(f *testing.F) {
	for _, c := range echoes {
		f.Add(c.events)
	}
	f.Fuzz(func(t *testing.T, events string) {
		for _, wire := range []format{responses, completions, messages} {
			reply, _ := decode(wire, events)
			if body := wire.encode(&Client{}, Request{Items: append(reply.Items, chat.Item{Text: "hi"})}); !json.Valid(body) {
				t.Errorf("%s: %s", wire.path, body)
			}
		}
	})
}

func FuzzToken(f *testing.F) {
	f.Add("e30.eyJleHAiOjF9.c2ln")
	f.Fuzz(func(t *testing.T, token string) {
		if (&login{Access: token}).expired() && !strings.Contains(token, ".") {
			t.Errorf("%q has no claims, so it cannot have expired", token)
		}
	})
}
