// Package logs writes large logs of the kinds that hmm-render reads.
package logs

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"github.com/tidwall/gjson"

	"hmm/pipeline/event"
)

var (
	vocabulary = strings.Fields("index volume naïve 東京都 daemon packet commit lease header route signal layer buffer mirror zone cron")
	commands   = []string{"df -h", "git log --oneline -20", "ss -ltnp | head", "grep -rn 'FIXME' .", "systemctl status sshd --no-pager"}
)

type generator struct{ *rand.Rand }

func (g generator) words(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = vocabulary[g.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

func (g generator) command() string { return commands[g.IntN(len(commands))] }

// output has 30 lines on average.
func (g generator) output() string {
	var b strings.Builder
	for range int(g.ExpFloat64() * 30) {
		b.WriteString(g.words(8) + "\n")
	}
	return b.String()
}

func (g generator) answer() string {
	return fmt.Sprintf("%s **%s** `%s`.\n\n```sh\n%s\n```\n\n- %s\n- %s", g.words(20), g.words(2), g.words(1), g.command(), g.words(6), g.words(6))
}

// repeat writes turns until there are size bytes.
func repeat(w io.Writer, size int, turn func(g generator, n int64) string) error {
	g, out := generator{rand.New(rand.NewPCG(1, uint64(size)))}, bufio.NewWriter(w)
	for n := int64(1); size > 0; n++ {
		written, err := out.WriteString(turn(g, n))
		if size -= written; err != nil {
			return err
		}
	}
	return out.Flush()
}

// Exec writes a log of `codex exec --json`: turns of up to four commands, of
// which a quarter fail, and a short answer.
func Exec(w io.Writer, size int) error {
	return repeat(w, size, func(g generator, n int64) string {
		lines := []string{event.StartedThread("01a2d6e6-0000-7000-8000-000000000001"), event.Encode(event.TurnStarted, struct{}{})}
		for i := range g.IntN(5) {
			it := event.Item{ID: fmt.Sprint("item_", i), Type: event.CommandExecution, Text: fmt.Sprintf("/bin/bash -lc %q", g.command()), Status: event.InProgress}
			lines = append(lines, event.EncodeItem(event.ItemStarted, &it))
			if it.Output, it.Exited, it.Status = g.output(), true, event.Completed; g.IntN(4) == 0 {
				it.ExitCode, it.Status = 1, event.Failed
			}
			lines = append(lines, event.EncodeItem(event.ItemCompleted, &it))
		}
		return strings.Join(lines, "") + message(g.answer()) + event.CompletedTurn(event.WireUsage{Input: 9000 * n, Cached: 100 * n, Output: 80 * n})
	})
}

func message(text string) string {
	return event.EncodeItem(event.ItemCompleted, &event.Item{ID: "item_9", Type: event.AgentMessage, Text: text})
}

// Message writes one turn whose answer is all of the log.
func Message(w io.Writer, size int) error {
	var text strings.Builder
	_ = repeat(&text, size, func(g generator, _ int64) string { return g.answer() + "\n\n" })
	_, err := io.WriteString(w, message(text.String())+event.CompletedTurn(event.WireUsage{}))
	return err
}

// Tiny writes turns with nothing in them, of 50 bytes and two events each.
func Tiny(w io.Writer, size int) error {
	return repeat(w, size, func(generator, int64) string {
		return `{"type":"turn.started"}` + "\n" + `{"type":"turn.completed"}` + "\n"
	})
}

// Rollout writes turns like Exec's, as Codex records them.
func Rollout(w io.Writer, size int) error {
	quote := func(s string) []byte { return gjson.AppendJSONString(nil, s) }
	return repeat(w, size, func(g generator, n int64) string {
		var b strings.Builder
		record := func(kind, payload string, args ...any) {
			fmt.Fprintf(&b, `{"timestamp":"2027-01-01T00:00:00.000Z","type":"`+kind+`","payload":{"type":`+payload+"}}\n", args...)
		}
		record("event_msg", `"task_started"`)
		record("event_msg", `"user_message","message":%s`, quote(g.words(9)))
		for i := range g.IntN(5) {
			record("response_item", `"function_call","name":"exec_command","arguments":%s,"call_id":"c%d"`, quote(fmt.Sprintf(`{"cmd":%q}`, g.command())), i)
			record("response_item", `"function_call_output","call_id":"c%d","output":%s`, i,
				quote(fmt.Sprintf("Wall time: 0.1 seconds\nProcess exited with code %d\nOutput:\n%s", g.IntN(4)/3, g.output())))
		}
		record("response_item", `"message","role":"assistant","content":[{"type":"output_text","text":%s}]`, quote(g.answer()))
		record("event_msg", `"token_count","info":{"total_token_usage":{"input_tokens":%d,"output_tokens":%d}}`, 9000*n, 80*n)
		record("event_msg", `"task_complete","duration_ms":1200`)
		return b.String()
	})
}
