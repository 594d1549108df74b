package model

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	stepPattern = regexp.MustCompile(`(?s)\[\[(\w+) ?(.*?\]*)\]\]`)
	wordPattern = regexp.MustCompile(`\s*\S+\s*`)
	unescape    = strings.NewReplacer(`\n`, "\n", `\e`, "\x1b")
)

type step struct{ verb, argument string }

// round is what the model does for one request: a tool call, or the answer.
type round struct {
	call            *step
	thought, answer string
	stop            string
	first, gap      time.Duration
	status, cuts    int
	cut             bool
}

// plan reads a script, of whose tool calls some are done.
func plan(script string, done int) round {
	r := round{answer: "ok"}
	for _, match := range stepPattern.FindAllStringSubmatch(script, -1) {
		switch s := (step{match[1], match[2]}); s.verb {
		case "say":
			r.answer = unescape.Replace(s.argument)
		case "file":
			text, _ := os.ReadFile(s.argument)
			r.answer = string(text)
		case "think":
			r.thought = unescape.Replace(s.argument)
		case "stop":
			r.stop = s.argument
		case "pace":
			_, _ = fmt.Sscan(s.argument, &r.first, &r.gap)
			r.first, r.gap = r.first*time.Millisecond, r.gap*time.Millisecond
		case "status":
			r.status, _ = strconv.Atoi(s.argument)
		case "cut":
			r.cuts, _ = strconv.Atoi(s.argument)
		default:
			if done == 0 {
				r.call = &s
			}
			done--
		}
	}
	return r
}

// speak gives the answer word by word at its pace, and reports whether it finished.
func (r round) speak(ctx context.Context, say func(word string)) bool {
	words := wordPattern.FindAllString(r.answer, -1)
	for i, word := range words {
		if say(word); !pause(ctx, r.gap) || r.cut && i >= len(words)/2 {
			return false
		}
	}
	return true
}

func pause(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}
