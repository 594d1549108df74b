package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/cmd/hmm-agent/internal/plugin"
	"hmm/cmd/hmm-agent/internal/provider"
	"hmm/pipeline/event"
	"hmm/pipeline/turn"
)

// converse is the turn: the prompt, and then steps until the model calls no tool.
func (j *job) converse(ctx context.Context) error {
	if err := j.submit(ctx); err != nil {
		return err
	}
	for step, held := 0, false; step < j.Agent.MaxSteps; step++ {
		said, calls, err := j.step(ctx)
		switch {
		case err != nil:
			return err
		case len(calls) > 0:
			if err := j.runCalls(ctx, calls); err != nil {
				return err
			}
			continue
		case said == "" && step == 0:
			return errors.New("the model gave an empty answer; ask again")
		}
		verdict, err := j.hook(ctx, plugin.Input{Event: plugin.Stop, StopActive: &held, LastMessage: said})
		if err != nil || verdict.Block == "" {
			return err
		}
		j.addContext(verdict.Block)
		held = true
	}
	return fmt.Errorf("no final answer after %d steps; say that it should go on, or raise --max-steps", j.Agent.MaxSteps)
}

func (j *job) submit(ctx context.Context) error {
	source := "resume"
	if len(j.thread.Items) == 0 {
		source = "startup"
	}
	started, err := j.hook(ctx, plugin.Input{Event: plugin.SessionStart, Source: source})
	if err != nil {
		return err
	}
	typed := turn.Typed(j.Message)
	verdict, err := j.hook(ctx, plugin.Input{Event: plugin.UserPromptSubmit, Prompt: strings.TrimSpace(typed.Text + "\n\n" + typed.Attachment)})
	if err != nil {
		return err
	}
	if verdict.Block != "" {
		return errors.New("a hook refused the prompt: " + verdict.Block)
	}
	j.addContext(append(started.Context, verdict.Context...)...)
	j.thread.Add(j.prompt)
	return nil
}

// step has the model reply once, and returns its last message and its calls.
func (j *job) step(ctx context.Context) (said string, calls []chat.Item, err error) {
	live := &listener{job: j, deltas: j.Stream}
	reply, err := j.request(ctx, live)
	if err != nil {
		return "", nil, err
	}
	messages := 0
	for _, it := range reply.Items {
		switch {
		case it.Kind == chat.Assistant:
			j.emit(event.ItemCompleted, &event.Item{ID: live.id(messages), Type: event.AgentMessage, Text: it.Text})
			said, messages = it.Text, messages+1
		case it.Kind == chat.Reasoning && it.Text != "":
			j.emit(event.ItemCompleted, &event.Item{ID: j.nextID(), Type: event.Reasoning, Text: it.Text})
		case it.Kind == chat.Call && reply.Stopped != "":
			continue
		case it.Kind == chat.Call:
			// Some servers give every call the same id, or none.
			if it.CallID == "" || slices.ContainsFunc(j.thread.Items, func(old chat.Item) bool { return old.CallID == it.CallID }) {
				it.CallID = "call_" + strconv.Itoa(len(j.thread.Items)) + "_" + j.nextID()
			}
			calls = append(calls, it)
		}
		j.thread.Add(it)
	}
	fill := reply.Usage.Input + reply.Usage.Output
	if fill == 0 {
		fill = estimate(j.thread.Items)
	}
	j.thread.Count(reply.Usage, fill)
	if reply.Stopped != "" {
		return "", nil, fmt.Errorf("the reply is incomplete: %s stopped it for the reason %q", j.Agent.Provider, reply.Stopped)
	}
	return said, calls, j.Out.Err()
}

// request sends the conversation. What a provider refuses in a thread's past would
// otherwise fail every later turn too, so that is shed, and the request repeated.
func (j *job) request(ctx context.Context, live *listener) (provider.Reply, error) {
	send := func() (provider.Reply, error) {
		j.thread.Flush()
		return j.client.Respond(ctx, provider.Request{Thread: j.thread.ID, System: j.system, Items: j.thread.Items, Tools: j.tools}, live)
	}
	if j.thread.Fill > int64(j.Agent.CompactTokens) && j.hasPast() {
		if err := j.compact(ctx); err != nil {
			return provider.Reply{}, err
		}
	}
	reply, err := send()
	switch refusal, _ := errors.AsType[*provider.Error](err); {
	case refusal == nil:
		return reply, err
	case refusal.Overflow() && j.hasPast():
		if err := j.compact(ctx); err != nil {
			return reply, err
		}
	case (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusRequestEntityTooLarge) && j.dropImages():
		j.warn("trying again without the thread's other images, after this: " + err.Error())
	default:
		return reply, err
	}
	return send()
}

// dropImages drops all images but the prompt's, and reports whether there were any.
func (j *job) dropImages() (dropped bool) {
	prompt := j.promptAt()
	for i := range j.thread.Items {
		if it := &j.thread.Items[i]; i != prompt && len(it.Images) > 0 {
			it.Images, dropped = nil, true
			it.Text += "\n[The provider refused an image here.]"
		}
	}
	return dropped
}

func (j *job) nextID() string {
	j.items++
	return "item_" + strconv.Itoa(j.items-1)
}

func (j *job) emit(kind event.Type, it *event.Item) { j.Out.Line(event.EncodeItem(kind, it)) }
