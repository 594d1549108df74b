package appserver

import (
	"io"
	"strings"
	"testing"

	"hmm/cmd/hmm-codex/internal/sandbox"
	"hmm/pipeline/event"
	"hmm/pipeline/turn"
)

const session = `{"id":1,"result":{}}
{"method":"configWarning","params":{"summary":"early","details":null}}
{"id":3,"result":{"thread":{"id":"t"},"approvalPolicy":"never","approvalsReviewer":"user","sandbox":{"type":"readOnly"}}}
{"method":"turn/started","params":{"threadId":"t"}}
{"method":"item/started","params":{"item":{"type":"fileChange","id":"p","changes":[{"path":"a","kind":{"type":"add"},"diff":"x"}]}}}
{"id":0,"method":"item/fileChange/requestApproval","params":{"itemId":"p"}}
{"method":"item/completed","params":{"item":{"type":"mcpToolCall","id":"m","arguments":{"a":1},"result":{"content":[],"structuredContent":null}}}}
{"method":"item/completed","params":{"item":{"type":"commandExecution","id":"c","command":"ls","exitCode":0,"status":"completed"}}}
{"method":"item/agentMessage/delta","params":{"itemId":"a","delta":"one"}}
{"method":"turn/plan/updated","params":{"plan":[{"step":"s","status":"completed"}]}}
{"method":"thread/tokenUsage/updated","params":{"tokenUsage":{"total":{"inputTokens":9,"cacheWriteInputTokens":0}}}}
{"method":"turn/completed","params":{"turn":{"status":"completed"}}}
`

type nowhere struct{ io.Writer }

func (nowhere) Close() error { return nil }

func FuzzEveryLineThatIsWrittenIsAnEvent(f *testing.F) {
	f.Add(session)
	f.Add(strings.Replace(session, `"cacheWriteInputTokens":0`, `"cacheWriteInputTokens":null`, 1))
	f.Add(strings.Replace(session, `{"a":1}`, `{"a":}`, 1))
	f.Fuzz(func(t *testing.T, lines string) {
		request := Request{Deltas: true, Plan: &sandbox.Plan{Mode: turn.ReadOnly}}
		client := Begin(t.Context(), nowhere{io.Discard}, request, func(line string) error {
			if !event.Parse(line).Type.Known() || strings.Count(line, "\n") != 1 {
				t.Fatalf("not an event: %q", line)
			}
			return nil
		})
		for line := range strings.Lines(lines) {
			if client.Handle(line) != nil {
				return
			}
		}
	})
}
