package provider

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Error is a failure that the provider reported, or a stream that broke.
type Error struct {
	Status int // zero inside a stream

	code, message string
	transient     bool
}

func (e *Error) Error() string { return e.message }

// Overflow reports whether the conversation is too long for the model. Only
// OpenAI has a code for that.
func (e *Error) Overflow() bool {
	return mentions(e.code+" "+e.message, "context_length_exceeded", "context window", "context length", "context size",
		"prompt is too long", "exceeds the maximum number of tokens")
}

func mentions(text string, signs ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

func broken(why string) error {
	return &Error{message: "stream disconnected before completion: " + why, transient: true}
}

// parseError finds the reason in the shapes that providers give it. Gemini's comes in a list.
func parseError(body gjson.Result) *Error {
	if body.IsArray() {
		body = body.Get("0")
	}
	if inner := body.Get("error"); inner.Type != gjson.Null {
		body = inner
	}
	message := cmp.Or(body.Get("message").Str, body.Get("detail").Str, body.Str)
	return &Error{code: body.Get("type").Str + " " + body.Get("code").String(), message: message}
}

func streamError(event gjson.Result) error {
	e := parseError(event)
	e.message = cmp.Or(e.message, "the provider failed the reply: "+strings.TrimSpace(e.code))
	e.transient = !e.Overflow() && mentions(e.code, "overloaded", "server_error", "api_error", "rate_limit", "timeout", " 429", " 50")
	return e
}

// failure describes an exchange that gave no stream, and is nil for one that did.
func (c *Client) failure(response *http.Response, err error) error {
	if err != nil {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		return fmt.Errorf("connection failed: %s: %w", c.address, err)
	}
	kind := response.Header.Get("Content-Type")
	if response.StatusCode < 300 && !mentions(kind, "html", "json") {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))

	e := parseError(gjson.ParseBytes(body))
	if e.message == "" && (response.StatusCode < 400 || response.StatusCode == http.StatusNotFound) {
		e.message = c.address + " does not answer as this API does; check the base URL"
	}
	e.Status = response.StatusCode
	e.message = fmt.Sprintf("%s: status %d: %s", c.name, e.Status, cmp.Or(e.message, http.StatusText(e.Status)))
	return e
}
