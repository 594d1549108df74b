package event

import "strings"

// ItemType is the "type" of an item.
type ItemType string

// The items of a turn.
const (
	AgentMessage     ItemType = "agent_message"
	Reasoning        ItemType = "reasoning"
	CommandExecution ItemType = "command_execution"
	FileChange       ItemType = "file_change"
	MCPToolCall      ItemType = "mcp_tool_call"
	CollabToolCall   ItemType = "collab_tool_call"
	WebSearch        ItemType = "web_search"
	TodoList         ItemType = "todo_list"
	ItemWarning      ItemType = "error"
	// UserMessage comes only from a rollout. A live turn has its prompt in hmm.turn.
	UserMessage ItemType = "user_message"
)

// Status is how far an item has come.
type Status string

// The statuses of an item.
const (
	InProgress Status = "in_progress"
	Completed  Status = "completed"
	Failed     Status = "failed"
	Declined   Status = "declined"
)

// Item is one thing that the model said or did.
type Item struct {
	ID     string
	Type   ItemType
	Status Status
	// Text is the message, reasoning, warning, command or query, the arguments
	// of an MCP call, or the prompt given to another agent.
	Text string
	// Output is what a command or tool printed, or why it failed. Parse leaves a
	// command's undecoded, so read it with WholeOutput or OutputTail.
	Output    string
	undecoded string

	Exited   bool // whether there is an exit code; it can be null
	ExitCode int
	Server   string
	Tool     string
	// Content and Structured are the JSON of an MCP result. Only EncodeItem uses them.
	Content, Structured string
	Changes             []Change
	Steps               []Step
}

// Change is one file of a patch.
type Change struct {
	Path string `json:"path"`
	Kind string `json:"kind"` // add, update or delete
}

// Step is one entry of a plan.
type Step struct {
	Text      string `json:"text"`
	Completed bool   `json:"completed"`
}

// Succeeded reports whether a finished item went well.
func (it *Item) Succeeded() bool {
	if it.Type == CommandExecution {
		return it.Exited && it.ExitCode == 0
	}
	return it.Status != Failed && it.Status != Declined
}

// Changed lists the files of a patch on one line.
func (it *Item) Changed() string {
	changes := make([]string, len(it.Changes))
	for i, c := range it.Changes {
		changes[i] = c.Kind + " " + c.Path
	}
	return strings.Join(changes, ", ")
}

// DeferOutput takes the output as a JSON string, which is decoded only if it is shown.
func (it *Item) DeferOutput(value Object) { it.undecoded = string(value) }

// WholeOutput returns what the command or tool printed.
func (it *Item) WholeOutput() string { return it.Output + decode(it.undecoded) }

// OutputTail returns an end of the output that has at least its last few lines
// that are not empty.
func (it *Item) OutputTail(lines int) string {
	quoted := it.undecoded
	for at := len(quoted) - 3; at > 0 && quoted[0] == '"'; at-- {
		if quoted[at] == '\\' && quoted[at+1] == 'n' && quoted[at+2] != '\\' && quoted[at+2] != '"' && !escaped(quoted, at) {
			if lines--; lines == 0 {
				return decode(`"` + quoted[at+2:])
			}
		}
	}
	return it.WholeOutput()
}
