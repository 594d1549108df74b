package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"hmm/pipeline/turn"
)

const (
	// idleLimit is generous, since a local model can read a long prompt in silence.
	idleLimit = 10 * time.Minute
	maxStream = 256 << 20
)

type middleware = func(*http.Request, func(*http.Request) (*http.Response, error)) (*http.Response, error)

// decoder gathers a reply from the events of a stream.
type decoder interface {
	// feed reports whether the event was the last.
	feed(event gjson.Result) (last bool, err error)
	// reply reports whether the stream came to a proper end. done says that it sent [DONE].
	reply(done bool) (r Reply, whole bool)
}

// direct follows no redirect, which would take the key and the conversation elsewhere.
var direct = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// The clients are built bare: NewClient would add keys and headers from the
// environment, whichever server it was for.
func postOpenAI(ctx context.Context, c *Client, body []byte, watch middleware) (response *http.Response, err error) {
	client := openai.Client{Options: []option.RequestOption{
		option.WithBaseURL(c.address), option.WithHTTPClient(direct), option.WithMaxRetries(retries), option.WithMiddleware(watch),
		option.WithHeader("Accept", "text/event-stream"), option.WithRequestBody("application/json", body),
	}}
	header := func(name, prefix, value string) {
		if value != "" {
			client.Options = append(client.Options, option.WithHeader(name, prefix+value))
		}
	}
	header("Authorization", "Bearer ", c.Key)
	switch c.name {
	case turn.OpenAI:
		header("OpenAI-Organization", "", os.Getenv("OPENAI_ORG_ID"))
		header("OpenAI-Project", "", os.Getenv("OPENAI_PROJECT_ID"))
	case turn.ChatGPT:
		header("Authorization", "Bearer ", c.login.Access)
		header("ChatGPT-Account-ID", "", c.login.Account)
		header("Originator", "", "hmm")
	}
	err = client.Post(ctx, c.format.path, nil, &response)
	return response, err
}

func postAnthropic(ctx context.Context, c *Client, body []byte, watch middleware) (response *http.Response, err error) {
	client := anthropic.Client{Options: []anthropicoption.RequestOption{
		anthropicoption.WithBaseURL(c.address), anthropicoption.WithHTTPClient(direct), anthropicoption.WithMaxRetries(retries),
		anthropicoption.WithMiddleware(watch), anthropicoption.WithAPIKey(c.Key), anthropicoption.WithoutOpenTelemetry(),
		anthropicoption.WithRequestBody("application/json", body),
	}}
	err = client.Post(ctx, c.format.path, nil, &response)
	return response, err
}

// stream sends one request, which the SDK may repeat, and reads its reply.
func (c *Client) stream(ctx context.Context, body []byte, l Listener) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(idleLimit, func() { cancel(fmt.Errorf("%s has sent nothing for %s", c.name, idleLimit)) })
	defer idle.Stop()

	var attempt int
	var failure error
	response, err := c.format.post(ctx, c, body, func(r *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
		if attempt++; attempt > 1 {
			l.Retry(attempt-1, retries, failure)
		}
		response, err := next(r)
		failure = c.failure(response, err)
		return response, err
	})
	if response != nil {
		defer response.Body.Close()
	}
	var reply Reply
	if err == nil && failure == nil {
		reply, err = readStream(response, c.format.decode(l), func() { idle.Reset(idleLimit) })
	} else if failure != nil {
		err = failure
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, err
}

// readStream uses OpenAI's splitter for every format, since server-sent events are the same in all.
func readStream(response *http.Response, d decoder, alive func()) (Reply, error) {
	events, size, done := ssestream.NewDecoder(response), 0, false
	for last := false; !last && events.Next(); {
		alive()
		data := events.Event().Data
		if size += len(data); size > maxStream {
			return Reply{}, errors.New("the reply is over the limit of 256 MiB")
		}
		text := strings.TrimSpace(string(data))
		switch event := gjson.Parse(text); {
		case text == "":
		case text == "[DONE]":
			last, done = true, true
		case !json.Valid(data):
			return Reply{}, broken("an event is not JSON")
		case event.Get("type").Str == "error" || event.Get("error").Type != gjson.Null:
			return Reply{}, streamError(event)
		default:
			var err error
			if last, err = d.feed(event); err != nil {
				return Reply{}, err
			}
		}
	}
	reply, whole := d.reply(done)
	switch {
	case !whole && events.Err() != nil:
		return Reply{}, broken(events.Err().Error())
	case !whole:
		return Reply{}, broken("the provider closed it")
	}
	// A body that was read to its end leaves the connection for the next step.
	closing := time.AfterFunc(50*time.Millisecond, func() { _ = response.Body.Close() })
	defer closing.Stop()
	_, _ = io.Copy(io.Discard, response.Body)
	return reply, nil
}
