package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/cmd/hmm-agent/internal/plugin"
	"hmm/cmd/hmm-agent/internal/provider"
	"hmm/pipeline/clip"
)

const summaryRequest = "The message is the transcript of a conversation that has grown too long. " +
	"Write the notes from which you could carry it on: what the user wants and has decided, what was found and done, " +
	"the exact names, paths and values that matter, and what is left to do. Reply with the notes alone."

const (
	bytesPerToken = 4
	// smallestTranscript is where the shortening of a transcript that does not fit ends.
	smallestTranscript = 4000
)

// estimate stands in for a count that the provider did not give.
func estimate(items []chat.Item) (tokens int64) {
	for _, it := range items {
		tokens += int64(len(it.Text) / bytesPerToken)
	}
	return tokens
}

func (j *job) promptAt() int {
	for i, it := range slices.Backward(j.thread.Items) {
		if it.Kind == chat.User {
			return i
		}
	}
	return -1
}

// hasPast reports whether there is more than this turn's prompt and its context.
func (j *job) hasPast() bool {
	prompt := j.promptAt()
	return slices.ContainsFunc(j.thread.Items[:prompt], func(it chat.Item) bool { return it.Kind != chat.Context }) ||
		prompt < len(j.thread.Items)-1
}

// compact replaces the conversation with a summary and this turn's prompt.
func (j *job) compact(ctx context.Context) error {
	past := j.thread.Items
	unanswered := j.promptAt() == len(past)-1
	if unanswered {
		past = past[:len(past)-1]
	}
	summary, err := j.summarise(ctx, transcript(past))
	if err != nil {
		return fmt.Errorf("cannot summarise the thread: %w", err)
	}
	verdict, err := j.hook(ctx, plugin.Input{Event: plugin.SessionStart, Source: "compact"})
	if err != nil {
		return err
	}
	var items []chat.Item
	for _, text := range verdict.Context {
		items = append(items, chat.NewContext(j.client.Redact(text)))
	}
	notes := chat.NewContext("Your notes on the conversation so far, which they replace:\n" + summary)
	if unanswered {
		items = append(items, notes, j.prompt)
	} else {
		items = append(items, j.prompt, notes)
	}
	j.thread.Replace(summary, items)
	j.warn("the thread had grown too long, so the model now sees a summary of it")
	return nil
}

// summarise sends plain text, which can be cut to fit where a history of calls cannot.
func (j *job) summarise(ctx context.Context, text string) (string, error) {
	for size := len(text); ; size /= 2 {
		reply, err := j.client.Respond(ctx, provider.Request{
			Thread: j.thread.ID, System: summaryRequest, Items: []chat.Item{{Kind: chat.User, Text: clip.Text(text, size)}},
		}, &listener{job: j})
		if refusal, ok := errors.AsType[*provider.Error](err); ok && refusal.Overflow() && size > smallestTranscript {
			continue
		}
		if err != nil {
			return "", err
		}
		j.thread.Count(reply.Usage, j.thread.Fill)
		var summary strings.Builder
		for _, it := range reply.Items {
			if it.Kind == chat.Assistant {
				summary.WriteString(it.Text + "\n")
			}
		}
		if summary.Len() == 0 || reply.Stopped != "" {
			return "", errors.New("the model gave no whole summary; start a fresh thread with --new")
		}
		return strings.TrimSpace(summary.String()), nil
	}
}

func transcript(items []chat.Item) string {
	labels := map[chat.Kind]string{chat.User: "User", chat.Context: "Context", chat.Assistant: "You", chat.Call: "You called ", chat.Result: "Result"}
	var b strings.Builder
	for _, it := range items {
		if it.Kind != chat.Reasoning {
			fmt.Fprintf(&b, "## %s%s\n%s\n\n", labels[it.Kind], it.Name, it.Text)
		}
	}
	return b.String()
}
