package drive

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"hmm/cmd/hmm-codex/internal/appserver"
	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/pipeline/event"
)

// greetingLimit is how long an app-server may stay silent before it counts as broken.
const greetingLimit = 15 * time.Second

// stream runs the turn through `codex app-server`, which sends an answer word
// by word and can ask for approval. The prompt is sent only after thread.started.
func (j *job) stream(ctx context.Context) error {
	request := appserver.Request{
		Thread: j.Resume, Dir: j.Workspace, Model: j.Model, Message: j.Message, Images: j.Images,
		Ephemeral: j.Once, Deltas: j.Stream, Plan: j.plan,
	}
	if j.Ask {
		request.Person = j.Person
	}
	if path := j.Codex.OutputSchema; path != "" {
		if request.Schema = json.RawMessage(j.schema.text); !json.Valid(request.Schema) {
			return fmt.Errorf("--output-schema %s: not a readable JSON file", path)
		}
	}
	emit := func(line string) error {
		e := event.Parse(line)
		return j.relay.forward(&e)
	}
	return j.supervise(ctx, append([]string{"app-server"}, j.settings()...), func(ctx context.Context, p *codex.Process) handler {
		silence := time.AfterFunc(greetingLimit, p.Stop)
		client := appserver.Begin(ctx, p.Stdin, request, emit)
		return func(line *event.Event) error {
			silence.Stop()
			return client.Handle(line.Raw)
		}
	})
}
