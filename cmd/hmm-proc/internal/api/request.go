// Package api is the vocabulary of hmm-proc: what can be asked of the
// supervisor, and its replies, which are also the JSON that users see.
package api

import (
	"errors"
	"fmt"
	"syscall"
	"time"
)

// Op is an operation.
type Op string

// The operations. All but Shutdown are also MCP tools.
const (
	Up       Op = "up"
	Start    Op = "start"
	Restart  Op = "restart"
	Input    Op = "input"
	Stop     Op = "stop"
	Remove   Op = "remove"
	Down     Op = "down"
	Signal   Op = "signal"
	Shutdown Op = "shutdown"
	Status   Op = "status"
	List     Op = "list"
	Logs     Op = "logs"
	Wait     Op = "wait"
	Events   Op = "events"
)

// Reads reports whether op changes nothing.
func (op Op) Reads() bool {
	return op == Status || op == List || op == Logs || op == Wait || op == Events
}

// Launches reports whether op can start a process.
func (op Op) Launches() bool { return op == Up || op == Start || op == Restart }

// Request is an operation with nothing left to look up. The daemon never reads
// a manifest, so it runs only what some caller has seen and sent.
type Request struct {
	Op    Op
	Root  string // the project; empty for the global scope
	Names []string

	Specs []Spec
	// Env is the base environment, joined by NUL. As bytes it survives JSON in any encoding.
	Env     []byte
	NoWait  bool
	Timeout time.Duration

	All  bool
	Port int

	Query
	// Follow holds a Logs reply back until there is a line after the cursor.
	Follow bool
	Failed bool

	// PID, if set, limits Input and Signal to the launch that the caller saw.
	PID    int
	Data   []byte
	Signal syscall.Signal
}

// MaxEntries is the most lines or events in one reply.
const MaxEntries = 10_000

// Query selects lines of a log, or events.
type Query struct {
	Stream     Stream
	Tail       int
	Since      time.Time
	LimitBytes int
	Match      string
	Context    int
	After      *int64
	SessionID  string
}

// Stream is where a line came from.
type Stream string

// The streams. Both is for queries: a process's output and the supervisor's notes.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
	System Stream = "system"
	Both   Stream = "both"
)

// Code is the kind of an Error, for programs.
type Code string

// The codes.
const (
	BadRequest  Code = "invalid_request"
	BadManifest Code = "manifest_invalid"
	NoManifest  Code = "manifest_missing"
	NotFound    Code = "not_found"
	NotRunning  Code = "not_running"
	CursorStale Code = "cursor_stale"
	Refused     Code = "refused"
	Unavailable Code = "unavailable"
)

// Error is why a request could not be carried out.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error of this kind.
func (c Code) Errorf(format string, args ...any) error {
	return &Error{c, fmt.Sprintf(format, args...)}
}

// Failure returns the Reply that stands for err.
func Failure(err error) Reply {
	if known, ok := errors.AsType[*Error](err); ok {
		return Reply{Error: known}
	}
	return Reply{Error: &Error{Unavailable, err.Error()}}
}

// Unknown is the error for a name that no process has.
func Unknown(root, name string) error {
	place := "in " + root
	if root == "" {
		place = "in the global scope"
	}
	return NotFound.Errorf("no process named %s has been started %s; `list` shows what there is", name, place)
}
