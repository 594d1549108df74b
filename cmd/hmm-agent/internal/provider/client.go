// Package provider has a model answer a conversation, in the wire format of its
// provider. The official SDKs carry the requests, retry them and split their
// streams. The bodies are small types of this package, because the SDKs' own
// have no place for the fields that Gemini, OpenRouter and llama.cpp add.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/turn"
)

// retries is how often a request is repeated that fails, and one whose stream breaks.
const retries = 2

// Request is what the model is to answer.
type Request struct {
	Thread string
	System string
	Items  []chat.Item
	Tools  []chat.Tool
}

// Reply is one answer of the model.
type Reply struct {
	Items []chat.Item
	Usage event.WireUsage
	// Stopped is the provider's reason for ending the reply early. Its calls must not run.
	Stopped string
}

// Listener is told of a reply while it arrives.
type Listener interface {
	// Delta gives the next piece of the reply's nth message.
	Delta(n int, text string)
	// Retry says that the reply starts again.
	Retry(attempt, of int, reason error)
}

// format is a wire format.
type format struct {
	path   string
	encode func(*Client, Request) []byte
	decode func(Listener) decoder
	post   func(ctx context.Context, c *Client, body []byte, watch middleware) (*http.Response, error)
}

// Client is a model at a provider.
type Client struct {
	Model string
	// Key is empty for a server that needs none.
	Key string

	name, address string
	effort, tier  string
	format        format
	login         *login
}

// New sets up the provider that o names.
func New(o *turn.AgentOptions, model, key string) (*Client, error) {
	variable := turn.BaseURLVariables[o.Provider]
	if err := turn.CheckBaseURL(o.Address()); err != nil {
		return nil, cli.Usagef("%s: %w", variable, err)
	}
	c := &Client{name: o.Provider, Key: key, effort: o.Effort, tier: o.Tier}
	switch o.Provider {
	case turn.OpenAI:
		c.format, c.address, c.Model = responses, "https://api.openai.com/v1", openai.ChatModelGPT5_6Sol
	case turn.ChatGPT:
		c.format, c.address, c.Model = responses, "https://chatgpt.com/backend-api/codex", openai.ChatModelGPT5_6Sol
	case turn.Anthropic:
		c.format, c.address, c.Model = messages, "https://api.anthropic.com", anthropic.ModelClaudeSonnet5_6
	case turn.Google:
		c.format, c.address, c.Model = completions, "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-flash-latest"
	case turn.Compatible:
		c.format = completions
	default:
		return nil, cli.Usagef("name a provider with --provider: openai, chatgpt, anthropic, google or compatible")
	}
	c.address, c.Model = cmp.Or(o.Address(), c.address), cmp.Or(model, c.Model)
	switch {
	case c.address == "":
		return nil, cli.Usagef("--provider compatible needs --base-url or %s, as in http://localhost:11434/v1", variable)
	case c.Model == "":
		return nil, cli.Usagef("--provider compatible needs a model; name one with -m")
	}
	return c, nil
}

// Authorise finds out whether there is a key or a login to use.
func (c *Client) Authorise(ctx context.Context) (err error) {
	if names := keyVariables[c.name]; c.Key == "" && len(names) > 0 {
		return fmt.Errorf("--provider %s needs a key; set %s", c.name, names[0])
	}
	if c.name == turn.ChatGPT {
		c.login, err = loadLogin(ctx, false)
	}
	return err
}

// Respond has the model answer.
func (c *Client) Respond(ctx context.Context, r Request, l Listener) (Reply, error) {
	body, renewed := c.format.encode(c, r), false
	for attempt := 1; ; attempt++ {
		reply, err := c.stream(ctx, body, l)
		failure, _ := errors.AsType[*Error](err)
		switch {
		case ctx.Err() != nil:
			return reply, context.Cause(ctx)
		case failure == nil:
			return reply, err
		case failure.Status == http.StatusUnauthorized && c.login != nil && !renewed:
			fresh, err := loadLogin(ctx, true)
			if err != nil {
				return reply, err
			}
			c.login, renewed = fresh, true
		case !failure.transient || attempt > retries:
			return reply, err
		default:
			l.Retry(attempt, retries, err)
			select {
			case <-ctx.Done():
			case <-time.After(time.Duration(attempt) * 250 * time.Millisecond):
			}
		}
	}
}

// sides cuts a conversation wherever the speaker changes.
func sides(items []chat.Item) iter.Seq[[]chat.Item] {
	return func(yield func([]chat.Item) bool) {
		for start, i := 0, 1; i <= len(items); i++ {
			if i < len(items) && items[i].Kind.FromModel() == items[start].Kind.FromModel() {
				continue
			}
			if !yield(items[start:i]) {
				return
			}
			start = i
		}
	}
}
