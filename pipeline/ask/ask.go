// Package ask carries a question to the person, and the answer back.
//
// The source writes hmm.approval, and the renderer answers with one word on a
// descriptor that hmm gives them both. An MCP server gets no descriptor from
// Codex, so it asks the source through a private socket. Whatever goes wrong
// on the way, the answer is no.
package ask

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync"

	"hmm/pipeline/event"
)

// Answer is what the person said.
type Answer string

// The answers. A yes covers the one action that was shown.
const (
	Yes  Answer = "yes"
	No   Answer = "no"
	Stop Answer = "stop" // no, and end the turn
)

// Func asks a question, however long the person takes.
type Func func(context.Context, event.Approval) Answer

// Nobody is the Func of a turn without --ask.
func Nobody(context.Context, event.Approval) Answer { return No }

// Renderer returns the source's Func. It puts one question at a time.
func Renderer(out *event.Writer, answers io.Reader) Func {
	var mu sync.Mutex
	lines := bufio.NewReader(answers)
	return func(ctx context.Context, question event.Approval) Answer {
		answer := make(chan Answer, 1)
		// A question that is given up on still takes its answer, which would otherwise go to the next.
		go func() {
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() == nil {
				out.Line(event.Encode(event.HmmApproval, question))
				line, _ := lines.ReadString('\n')
				answer <- parse(line)
			}
		}()
		select {
		case a := <-answer:
			return a
		case <-ctx.Done():
			return No
		}
	}
}

func parse(line string) Answer {
	if answer := Answer(strings.TrimSuffix(line, "\n")); answer == Yes || answer == Stop {
		return answer
	}
	return No
}
