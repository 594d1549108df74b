// Package event reads and writes the JSON Lines that flow between the stages.
// The vocabulary is that of `codex exec --json`, with hmm's own types beside
// it; hmm-events(5) describes them all.
package event

import (
	"strings"
	"time"
)

// Type is the "type" of an event.
type Type string

// Codex's events.
const (
	ThreadStarted Type = "thread.started"
	TurnStarted   Type = "turn.started"
	TurnCompleted Type = "turn.completed"
	TurnFailed    Type = "turn.failed"
	ItemStarted   Type = "item.started"
	ItemUpdated   Type = "item.updated"
	ItemCompleted Type = "item.completed"
	Error         Type = "error"
)

// hmm's events.
const (
	HmmTurn       Type = "hmm.turn"
	HmmDelta      Type = "hmm.delta"
	HmmApproval   Type = "hmm.approval"
	HmmUsage      Type = "hmm.usage"
	HmmNotice     Type = "hmm.notice"
	HmmTranscript Type = "hmm.transcript"
)

// Lines that are not events. A space keeps these apart from any real type.
const (
	// Blank is an empty line, or a further piece of an Invalid line that is too long to hold.
	Blank Type = " blank"
	// Invalid is a line that is not a JSON object with a type, or is past a limit.
	Invalid Type = " invalid"
)

// Ours reports whether hmm defines the type, as opposed to Codex.
func (t Type) Ours() bool { return strings.HasPrefix(string(t), "hmm.") }

// Known reports whether the type is one of those above.
func (t Type) Known() bool {
	switch t {
	case ThreadStarted, TurnStarted, TurnCompleted, TurnFailed, ItemStarted, ItemUpdated, ItemCompleted, Error,
		HmmTurn, HmmDelta, HmmApproval, HmmUsage, HmmNotice, HmmTranscript:
		return true
	default:
		return false
	}
}

// Closes reports whether the type ends a turn.
func (t Type) Closes() bool { return t == TurnCompleted || t == TurnFailed }

// Event is one line. Which fields are set depends on its type. Its strings
// share memory with their whole batch: clone one that is kept for long.
type Event struct {
	Type Type
	Raw  string // the line as it was read, with its newline

	ThreadID string    // thread.started
	Message  string    // error, turn.failed, hmm.notice
	Level    Level     // hmm.notice
	Item     *Item     // item.*
	Turn     *Turn     // hmm.turn
	Delta    *Delta    // hmm.delta
	Approval *Approval // hmm.approval
	Usage    *Usage    // hmm.usage; in turn.completed only Tokens, summed over the thread
}

// Reconnecting reports whether the event is an error that Codex will retry.
func (e *Event) Reconnecting() bool {
	return e.Type == Error && strings.HasPrefix(e.Message, "Reconnecting")
}

// Level says how much a notice matters.
type Level string

// The levels of a notice.
const (
	Warning Level = "warning"
	Blocked Level = "blocked" // the sandbox stopped something
	Debug   Level = "debug"   // shown only with --verbose
)

// Turn says what was asked, and under which conditions.
type Turn struct {
	Prompt          string    `json:"prompt"`
	AttachmentBytes int       `json:"attachment_bytes,omitempty"`
	Time            time.Time `json:"time"`
	Dir             string    `json:"cwd"`
	Host            string    `json:"host,omitempty"`
	Provider        string    `json:"provider"`
	Mode            string    `json:"mode"`
}

// Delta is the next piece of a message that is still being written.
type Delta struct {
	ItemID string `json:"item_id"`
	Text   string `json:"text"`
}

// Approval is a question for the person: may this be done?
type Approval struct {
	// Action says what is asked for, such as "run outside the sandbox".
	Action string `json:"action"`
	// Subject is the exact command, patch or input.
	Subject string `json:"subject"`
	// Place is the directory or host, if it is not the turn's own.
	Place string `json:"place,omitempty"`
	// Reason is why it is wanted, or why it needs a yes.
	Reason string `json:"reason,omitempty"`
}

// Tokens counts what a model read and wrote. Cached is a part of Input.
type Tokens struct {
	Input  int64 `json:"input_tokens"`
	Cached int64 `json:"cached_input_tokens"`
	Output int64 `json:"output_tokens"`
}

// Total returns the tokens read and written.
func (t Tokens) Total() int64 { return t.Input + t.Output }

// Plus returns the sum of two counts.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Cached + u.Cached, t.Output + u.Output}
}

// Since returns what a thread used between an earlier running total and t. A
// total that is lower than the earlier one has started again from zero.
func (t Tokens) Since(earlier Tokens) Tokens {
	if t.Input < earlier.Input || t.Output < earlier.Output {
		return t
	}
	return Tokens{t.Input - earlier.Input, max(t.Cached-earlier.Cached, 0), t.Output - earlier.Output}
}

// Usage is what one turn cost. Zero means unknown.
type Usage struct {
	Tokens
	// WholeThread says that the turn's share is unknown, and Tokens is the thread's total.
	WholeThread   bool   `json:"whole_thread,omitempty"`
	Model         string `json:"model,omitempty"`
	ContextTokens int64  `json:"context_tokens,omitempty"`
	ContextWindow int64  `json:"context_window,omitempty"`
	ElapsedMS     int64  `json:"elapsed_ms,omitempty"`
}
