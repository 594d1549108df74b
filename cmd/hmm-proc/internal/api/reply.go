package api

import (
	"slices"
	"strconv"
	"time"
)

// Reply is the answer to any Request.
type Reply struct {
	Results   []Result  `json:"results,omitzero"`
	Processes []Process `json:"processes,omitzero"`
	// Incomplete are the processes whose ports could not all be seen, in a search by port.
	Incomplete []Process `json:"incomplete,omitempty"`
	Events     []Event   `json:"events,omitzero"`
	*Page
	// Outcome is how a Wait ended.
	Outcome Outcome `json:"outcome,omitempty"`
	// Process is the subject of Logs and Wait.
	Process *Process `json:"process,omitempty"`
	Warning string   `json:"warning,omitempty"`
	Error   *Error   `json:"error,omitempty"`
}

// Page is a part of a log.
type Page struct {
	SessionID string  `json:"session_id"`
	Entries   []Entry `json:"entries"`
	// Next is the cursor to read on after.
	Next int64 `json:"next"`
	// More says that a limit held back lines after Next.
	More bool `json:"more,omitempty"`
	// Truncated says that the byte limit cut an entry, or left out earlier ones.
	Truncated bool `json:"truncated,omitempty"`
	// Dropped counts the lines after the given cursor that the log no longer holds.
	Dropped int64 `json:"dropped,omitempty"`
}

// Entry is a line with its newline, or as much of one as had come.
type Entry struct {
	Cursor int64     `json:"cursor"`
	Stream Stream    `json:"stream"`
	Time   time.Time `json:"time"`
	Text   string    `json:"text"`
}

// State is where a process is in its life.
type State string

// The states.
const (
	NotStarted State = "not_started"
	Running    State = "running"
	Stopping   State = "stopping"
	Stopped    State = "stopped"
	Exited     State = "exited"
	Done       State = "completed"
	Pending    State = "recovery_pending"
	Exhausted  State = "recovery_exhausted"
	Orphaned   State = "orphaned" // it has outlived the daemon that started it
	Lost       State = "lost"     // it ended with no daemon to see how
)

// Alive reports whether a process in this state exists.
func (s State) Alive() bool { return s == Running || s == Stopping || s == Orphaned }

// Process is a snapshot.
type Process struct {
	Name       string    `json:"name"`
	Scope      string    `json:"scope"`
	Root       string    `json:"project_root,omitempty"`
	Manifest   string    `json:"manifest,omitempty"`
	Argv       []string  `json:"argv"`
	Cwd        string    `json:"cwd"`
	TTY        bool      `json:"tty,omitempty"`
	State      State     `json:"state"`
	Readiness  string    `json:"readiness,omitempty"` // starting or ready, while it lives and has a check
	Detail     string    `json:"detail,omitempty"`
	PID        int       `json:"pid,omitempty"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	ExitedAt   time.Time `json:"exited_at,omitzero"`
	Restart    Policy    `json:"restart"`
	Relaunches int       `json:"relaunches"`
	NextLaunch time.Time `json:"next_launch_at,omitzero"`
	SessionID  string    `json:"session_id,omitempty"`
	Cursor     int64     `json:"cursor,omitempty"`
	Ports      *Ports    `json:"ports,omitempty"`
	Exit
}

// Describe returns the snapshot of a definition that has not been started.
func Describe(root string, d Definition) Process {
	p := Process{Name: d.Name, Scope: "project", Root: root, Manifest: d.Manifest, Argv: d.Argv, Cwd: d.Cwd, TTY: d.TTY, State: NotStarted, Restart: d.Restart}
	if root == "" {
		p.Scope = "global"
	}
	return p
}

// Exit is how a launch ended. It is zero where that is not known.
type Exit struct {
	Code   *int   `json:"exit_code,omitempty"` // after a signal, 128 and its number
	Signal string `json:"signal,omitempty"`
}

// OK reports whether the status was 0.
func (e Exit) OK() bool { return e.Code != nil && *e.Code == 0 }

// Cause returns the signal's name, "status N", or nothing.
func (e Exit) Cause() string {
	if e.Signal != "" || e.Code == nil {
		return e.Signal
	}
	return "status " + strconv.Itoa(*e.Code)
}

// Ports are the TCP listeners of a process group at one moment.
type Ports struct {
	State      Sight      `json:"state"`
	Listeners  []Listener `json:"listeners"`
	Diagnostic string     `json:"diagnostic,omitempty"`
}

// Sight says how much of a group could be inspected.
type Sight string

// The degrees of sight.
const (
	Available Sight = "available"
	Partial   Sight = "partial"
	Denied    Sight = "denied"
	Blind     Sight = "unavailable"
)

// Listener is a listening socket, and the processes that hold it.
type Listener struct {
	Address string `json:"address"`
	Port    int    `json:"port"`
	PIDs    []int  `json:"pids"`
}

// Event is a step in the life of a process.
type Event struct {
	Time      time.Time `json:"time"`
	Name      string    `json:"name"`
	Kind      string    `json:"event"`
	Failed    bool      `json:"failed"`
	Detail    string    `json:"detail"`
	Cursor    int64     `json:"log_cursor,omitempty"` // of the last line before it
	SessionID string    `json:"log_session_id"`
	Exit
}

// Outcome is what an operation did to one process.
type Outcome string

// The outcomes.
const (
	Started           Outcome = "started"
	AlreadyRunning    Outcome = "already_running"
	Restarted         Outcome = "restarted"
	Completed         Outcome = "completed"
	StartFailed       Outcome = "start_failed"
	ExitedBeforeReady Outcome = "exited_before_ready"
	TimedOut          Outcome = "timed_out"
	Skipped           Outcome = "skipped"
	Drift             Outcome = "definition_drift"
	RecoveryPending   Outcome = "recovery_pending"
	RecoveryExhausted Outcome = "recovery_exhausted"

	WasStopped    Outcome = "stopped"
	WasNotRunning Outcome = "not_running"
	Removed       Outcome = "removed"
	Sent          Outcome = "sent"

	Matched           Outcome = "matched"
	HasExited         Outcome = "exited"
	ExitedBeforeMatch Outcome = "exited_before_match"
)

// Result is an Outcome and its process.
type Result struct {
	Name      string   `json:"name"`
	Outcome   Outcome  `json:"outcome"`
	Message   string   `json:"message,omitempty"`
	BlockedBy []string `json:"blocked_by,omitempty"`
	Changed   []string `json:"changed_fields,omitempty"`
	// Cursor is that of the last line before the launch that this is about.
	Cursor  int64    `json:"log_cursor,omitempty"`
	Process *Process `json:"process,omitempty"`
}

// Status returns the exit status that the reply stands for.
func (r Reply) Status() int {
	has := func(outcomes ...Outcome) bool {
		return slices.Contains(outcomes, r.Outcome) ||
			slices.ContainsFunc(r.Results, func(result Result) bool { return slices.Contains(outcomes, result.Outcome) })
	}
	switch {
	case r.Error != nil || has(Drift, StartFailed):
		return 1
	case has(ExitedBeforeReady, ExitedBeforeMatch, RecoveryPending, RecoveryExhausted):
		return 3
	case has(TimedOut):
		return 2
	case has(Skipped): // behind an orphan that was never ready, or by a `down` meanwhile
		return 1
	}
	return 0
}
