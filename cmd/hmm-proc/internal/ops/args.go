package ops

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/output"
)

const (
	defaultTail   = 100
	defaultEvents = 50
	defaultBytes  = 64 << 10
	maxContext    = 1000
	// MaxInput is the most bytes in one input.
	MaxInput = 32 << 10
)

// Args are the parameters of every operation, as flags fill them in and as MCP tools name them.
type Args struct {
	ProjectRoot string `json:"project_root,omitempty" jsonschema:"An absolute path in the project"`
	Scope       string `json:"scope,omitempty" jsonschema:"global is for processes that belong to no project"`
	Manifest    string `json:"manifest,omitempty" jsonschema:"A file of the project to use in place of the nearest hum.yaml"`

	Name  string   `json:"name,omitempty" jsonschema:"A process"`
	Names []string `json:"names,omitempty" jsonschema:"Several processes"`

	NoWait    bool  `json:"no_wait,omitempty" jsonschema:"Wait only for the processes that others come after"`
	TimeoutMS int64 `json:"timeout_ms,omitempty" jsonschema:"How long to wait; by default 30000, or the manifest's ready.timeout"`

	All  *bool `json:"all,omitempty" jsonschema:"Cover every project and the global scope"`
	Port int   `json:"port,omitempty" jsonschema:"Only those that listen on this TCP port, in every scope"`

	Stream     api.Stream `json:"stream,omitempty" jsonschema:"both, the default, includes the supervisor's system lines"`
	Tail       int        `json:"tail,omitempty" jsonschema:"Only the newest so many"`
	SinceMS    int64      `json:"since_ms,omitempty" jsonschema:"Only from the last so many milliseconds"`
	LimitBytes int        `json:"limit_bytes,omitempty" jsonschema:"At most this much text; by default 65536"`
	Match      string     `json:"match,omitempty" jsonschema:"A regular expression (RE2), tried on each line"`
	Context    int        `json:"context,omitempty" jsonschema:"Lines to include before and after each match"`
	After      *int64     `json:"after,omitempty" jsonschema:"Only after this cursor, such as an earlier next; needs session_id"`
	SessionID  string     `json:"session_id,omitempty" jsonschema:"The session_id that came with the cursor"`
	Failed     bool       `json:"failed,omitempty" jsonschema:"Only failures"`

	Text   string `json:"text,omitempty" jsonschema:"The exact text to type; no newline is added"`
	Base64 string `json:"base64,omitempty" jsonschema:"The bytes to type, in place of text"`
	Signal string `json:"signal,omitempty" jsonschema:"A name such as HUP or SIGUSR1, or a number"`

	// Argv and TTY define a process on the spot. No tool has them.
	Argv []string `json:"-"`
	TTY  bool     `json:"-"`
}

// Global is the Scope that has no project.
const Global = "global"

// request checks the arguments, and fills in their defaults.
func (a Args) request(op api.Op) (r api.Request, err error) {
	r = api.Request{
		Op: op, NoWait: a.NoWait, Timeout: time.Duration(a.TimeoutMS) * time.Millisecond,
		All: a.Port != 0 || a.All != nil && *a.All, Port: a.Port, Failed: a.Failed,
	}
	if r.Names, err = a.names(op); err != nil {
		return r, err
	}
	if r.Query, err = a.query(op); err != nil {
		return r, err
	}
	switch {
	case a.Port < 0 || a.Port > 65535:
		err = api.BadRequest.Errorf("a port is from 1 to 65535")
	case a.Port != 0 && (a.Scope == Global || a.All != nil && !*a.All):
		err = api.BadRequest.Errorf("a search by port covers every scope, and cannot be narrowed to one")
	case op == api.Wait:
		r.Timeout = cmp.Or(r.Timeout, api.DefaultTimeout)
	case op == api.Input:
		r.Data, err = a.data()
	case op == api.Signal:
		r.Signal, err = parseSignal(a.Signal)
	}
	return r, err
}

func (a Args) names(op api.Op) (names []string, err error) {
	given := a.Names
	if a.Name != "" {
		given = append([]string{a.Name}, given...)
	}
	for _, name := range given {
		if err := api.CheckName(name); err != nil {
			return nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil && !slices.Contains([]api.Op{api.Up, api.Down, api.Shutdown, api.Status, api.List, api.Events}, op) {
		return nil, api.BadRequest.Errorf("%s needs the name of a process; `list` shows them", op)
	}
	return names, nil
}

func (a Args) query(op api.Op) (q api.Query, err error) {
	q = api.Query{
		Stream: cmp.Or(a.Stream, api.Both), Tail: a.Tail, LimitBytes: cmp.Or(a.LimitBytes, defaultBytes),
		Match: a.Match, Context: a.Context, After: a.After, SessionID: a.SessionID,
	}
	if a.SinceMS != 0 {
		q.Since = time.UnixMilli(time.Now().UnixMilli() - a.SinceMS)
	}
	if op == api.Events {
		q.Tail = cmp.Or(q.Tail, defaultEvents)
	} else if q.After == nil {
		q.Tail = cmp.Or(q.Tail, defaultTail)
	}
	switch {
	case a.Tail < 0 || a.Tail > api.MaxEntries:
		err = api.BadRequest.Errorf("tail is from 1 to %d", api.MaxEntries)
	case a.LimitBytes < 0 || a.LimitBytes > output.Capacity:
		err = api.BadRequest.Errorf("the byte limit is from 1 to %d", output.Capacity)
	case a.Context < 0 || a.Context > maxContext:
		err = api.BadRequest.Errorf("context is from 0 to %d", maxContext)
	case a.Context > 0 && a.Match == "":
		err = api.BadRequest.Errorf("context needs a match")
	case a.SinceMS < 0 || a.TimeoutMS < 0 || a.After != nil && *a.After < 0:
		err = api.BadRequest.Errorf("a time or a cursor cannot be negative")
	default:
		_, err = api.Pattern(a.Match)
	}
	return q, err
}

func (a Args) data() ([]byte, error) {
	if (a.Text == "") == (a.Base64 == "") {
		return nil, api.BadRequest.Errorf("input needs either text or base64")
	}
	data, err := base64.StdEncoding.DecodeString(a.Base64)
	if err != nil {
		return nil, api.BadRequest.Errorf("base64: %v", err)
	}
	if data = append(data, a.Text...); len(data) > MaxInput {
		return nil, api.BadRequest.Errorf("input is at most %d bytes at a time", MaxInput)
	}
	return data, nil
}

func parseSignal(word string) (syscall.Signal, error) {
	sig := unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(word), "SIG"))
	if number, err := strconv.ParseUint(word, 10, 8); err == nil {
		sig = syscall.Signal(number)
	}
	if unix.SignalName(sig) == "" {
		return 0, api.BadRequest.Errorf("%.40q is not a signal; give a name such as HUP, or its number", word)
	}
	return sig, nil
}
