// Package appserver speaks the JSON-RPC of `codex app-server` for one turn, and
// gives that turn in the lines of `codex exec --json`.
package appserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tidwall/gjson"

	"hmm/cmd/hmm-codex/internal/sandbox"
	"hmm/pipeline/ask"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
)

// Request is the turn to run.
type Request struct {
	Thread, Dir, Model, Message string
	Images                      []string
	Schema                      json.RawMessage
	Ephemeral, Deltas           bool
	Plan                        *sandbox.Plan
	Person                      ask.Func // nil unless Codex may ask
}

// The ids of our requests, in the order that they are made.
const (
	initializeID = iota + 1
	configID
	threadID
	turnID
)

// Client is one conversation with an app-server.
type Client struct {
	ctx     context.Context
	request Request
	events  events

	mu    sync.Mutex // answers to approvals are sent as they come
	stdin io.WriteCloser
}

// Begin greets the server. Handle does the rest, giving each event to emit.
func Begin(ctx context.Context, stdin io.WriteCloser, request Request, emit func(line string) error) *Client {
	c := &Client{ctx: ctx, request: request, stdin: stdin, events: newEvents(emit, request.Deltas)}
	// The experimental fields name the permission profile in force, and spare us the thread's history.
	send(c, initializeID, "initialize", json.RawMessage(
		`{"clientInfo":{"name":"hmm","version":"`+cli.Version+`"},"capabilities":{"experimentalApi":true}}`))
	return c
}

func send[T any](c *Client, id int, method string, params T) {
	write(c, struct {
		ID     int    `json:"id,omitempty"`
		Method string `json:"method"`
		Params T      `json:"params,omitempty"`
	}{id, method, params})
}

func write[T any](c *Client, message T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = json.NewEncoder(c.stdin).Encode(message) // a server that has gone says why
}

// Handle takes a line from the server.
func (c *Client) Handle(line string) error {
	if !event.Valid(line) || c.ctx.Err() != nil {
		return nil
	}
	message := gjson.Parse(line)
	method, id, params := message.Get("method").Str, message.Get("id"), message.Get("params")
	switch {
	case method == "":
		return c.reply(id.Int(), message)
	case id.Exists():
		c.serve(json.RawMessage(id.Raw), method, params)
	case c.events.notify(method, params):
		_ = c.stdin.Close() // the turn is over, and this makes the server exit
	}
	return c.events.err
}

func (c *Client) reply(id int64, message gjson.Result) error {
	if failure := message.Get("error"); failure.Exists() {
		return errors.New(failure.Get("message").Str)
	}
	switch result := message.Get("result"); id {
	case initializeID:
		send(c, 0, "initialized", json.RawMessage(nil))
		if c.request.Thread == "" {
			send(c, threadID, "thread/start", c.threadParams())
		} else {
			send(c, configID, "config/read", threadParams{Dir: c.request.Dir})
		}
	case configID:
		// Unless a resume names a provider, the model of the last turn sticks.
		config, params := result.Get("config"), c.threadParams()
		params.Provider = config.Get("profiles").Get(gjson.Escape(config.Get("profile").Str)).Get("model_provider").Str
		params.Provider = cmp.Or(params.Provider, config.Get("model_provider").Str, "openai")
		params.Thread, params.ExcludeTurns = c.request.Thread, true
		send(c, threadID, "thread/resume", params)
	case threadID:
		if err := c.verify(result); err != nil {
			return err
		}
		if c.events.start(result.Get("thread.id").Str); c.events.err == nil {
			send(c, turnID, "turn/start", c.turnParams())
		}
	}
	return c.events.err
}

type threadParams struct {
	Thread       string          `json:"threadId,omitempty"`
	Dir          string          `json:"cwd"`
	Model        string          `json:"model,omitempty"`
	Provider     string          `json:"modelProvider,omitempty"`
	Approval     string          `json:"approvalPolicy,omitempty"`
	Reviewer     string          `json:"approvalsReviewer,omitempty"`
	Sandbox      string          `json:"sandbox,omitempty"`
	Config       *sandbox.Config `json:"config,omitempty"`
	Ephemeral    bool            `json:"ephemeral,omitempty"`
	ExcludeTurns bool            `json:"excludeTurns,omitempty"`
}

// threadParams carries the sandbox in the request. Given only by -c, a profile
// would not apply to a resumed thread, which would keep the sandbox of its past.
func (c *Client) threadParams() threadParams {
	r := c.request
	p := threadParams{Dir: r.Dir, Model: r.Model, Ephemeral: r.Ephemeral, Approval: "never", Reviewer: "user"}
	if r.Person != nil {
		p.Approval = "on-request"
	}
	p.Sandbox, p.Config = r.Plan.Settings()
	return p
}

// verify compares what the server says is in force with what was asked for.
func (c *Client) verify(thread gjson.Result) error {
	asked, plan, got := c.threadParams(), c.request.Plan, thread.Get("sandbox")
	var roots []string
	for _, root := range got.Get("writableRoots").Array() {
		roots = append(roots, root.Str)
	}
	if thread.Get("approvalPolicy").Str != asked.Approval || thread.Get("approvalsReviewer").Str != asked.Reviewer ||
		plan.Profile != nil && thread.Get("activePermissionProfile.id").Str != plan.ProfileName ||
		!plan.Matches(got.Get("type").Str, roots, got.Get("networkAccess").Bool()) {
		return fmt.Errorf("Codex's app-server would not hold the sandbox; it offered %s with approvals %s by %s", //nolint:staticcheck // a name
			got.Raw, thread.Get("approvalPolicy").Raw, thread.Get("approvalsReviewer").Raw)
	}
	return nil
}

type input struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	Path string `json:"path,omitempty"`
}

type turnParams struct {
	Thread string          `json:"threadId"`
	Input  []input         `json:"input"`
	Schema json.RawMessage `json:"outputSchema,omitempty"`
}

func (c *Client) turnParams() turnParams {
	p := turnParams{Thread: c.events.thread, Schema: c.request.Schema}
	for _, image := range c.request.Images {
		p.Input = append(p.Input, input{Type: "localImage", Path: image})
	}
	p.Input = append(p.Input, input{Type: "text", Text: c.request.Message})
	return p
}

// serve answers a request of the server's. Only a yes from the person grants
// anything, and then only "accept", which saves no rule.
func (c *Client) serve(id json.RawMessage, method string, params gjson.Result) {
	question, yes, no := c.events.question(method, params)
	if no == "" {
		write(c, json.RawMessage(`{"id":`+string(id)+`,"error":{"code":-32601,"message":"hmm does not offer this"}}`))
		return
	}
	go func() {
		result := no
		if question != (event.Approval{}) && c.request.Person != nil {
			if question.Place == c.request.Dir {
				question.Place = ""
			}
			switch c.request.Person(c.ctx, question) {
			case ask.Yes:
				result = yes
			case ask.Stop:
				return
			}
		}
		write(c, json.RawMessage(`{"id":`+string(id)+`,"result":`+result+`}`))
	}()
}
