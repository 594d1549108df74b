// Package model is a scripted language model on loopback. The newest user
// message is the script, as steps of the form [[verb argument]]:
//
//	[[run CMD]]        call the shell tool
//	[[call NAME JSON]] call any function; NAME may be namespace/name
//	[[patch TEXT]]     call apply_patch
//	[[js CODE]]        call the JavaScript tool of code mode
//	[[say TEXT]]       the answer, "ok" by default; \n and \e are expanded
//	[[file PATH]]      the answer is the text of a file
//	[[think TEXT]]     a reasoning summary before the answer
//	[[pace FIRST GAP]] milliseconds before the first word, and between words
//	[[status CODE]]    fail with an HTTP status
//	[[stop REASON]]    end the reply early, for this reason
//	[[cut N]]          drop the connection in mid-answer, the first N times
//
// Each round reports 1,000 tokens read, 100 of them cached, and 10 written.
package model

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Server is a running model.
type Server struct {
	*httptest.Server

	mu       sync.Mutex
	requests []Request
	cuts     map[string]int // by prompt
}

// Request is one call that the model received.
type Request struct {
	Path   string
	Header http.Header
	Body   gjson.Result
}

// Start starts a model. Its Responses API and Chat Completions are at
// URL + "/v1", and its Messages API at URL.
func Start() *Server {
	s := &Server{cuts: map[string]int{}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Requests returns the calls so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the newest call, which is empty if there is none.
func (s *Server) Last() (last Request) {
	if all := s.Requests(); len(all) > 0 {
		last = all[len(all)-1]
	}
	return last
}

// Prompt returns the text of the newest user message.
func (r Request) Prompt() string {
	prompt, _ := r.progress()
	return prompt
}

// progress returns the newest user message, and how many tool results follow it.
func (r Request) progress() (prompt string, results int) {
	if r.Body.Get("messages").Exists() {
		return messagesProgress(r.Body.Get("messages"))
	}
	for _, item := range r.Body.Get("input").Array() {
		if item.Get("role").Str == "user" {
			prompt, results = "", 0
			for _, part := range item.Get("content").Array() {
				prompt += part.Get("text").Str
			}
		} else if strings.HasSuffix(item.Get("type").Str, "call_output") {
			results++
		}
	}
	return prompt, results
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	stream := formats[path.Base(r.URL.Path)]
	if r.Method != http.MethodPost || stream == nil {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	request := Request{r.URL.Path, r.Header, gjson.ParseBytes(body)}
	prompt, results := request.progress()
	round := plan(prompt, results)
	request.adapt(&round)

	s.mu.Lock()
	s.requests = append(s.requests, request)
	if round.call == nil {
		s.cuts[prompt]++
		round.cut = s.cuts[prompt] <= round.cuts
	}
	s.mu.Unlock()

	if round.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(round.status)
		_, _ = io.WriteString(w, `{"error":{"message":"scripted failure","type":"scripted"}}`)
		return
	}
	if fault := request.fault(); fault != "" {
		http.Error(w, `{"error":{"message":`+quote(fault)+`}}`, http.StatusBadRequest)
		return
	}
	stream(r.Context(), w, round)
}
