package remote

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hmm/pipeline/event"
)

// The MCP server and tool, as the model knows them.
const (
	ServerName = "remote"
	ToolName   = "shell"
)

const (
	exitLabel    = "Exit code: "
	refusedLabel = "Refused: "
)

// Exited returns the tool's text for a command that ran to its end.
func Exited(code int, output string) string { return exitLabel + strconv.Itoa(code) + "\n" + output }

// Refused returns the tool's text for a command that was not run.
func Refused(reason string) string { return refusedLabel + reason }

// AsCommand rewrites a call of the tool as the command that it is. Its Server stays.
func AsCommand(it *event.Item) {
	if it.Type != event.MCPToolCall || it.Server != ServerName || it.Tool != ToolName {
		return
	}
	it.Type, it.Text = event.CommandExecution, gjson.Get(it.Text, "command").Str
	first, rest, _ := strings.Cut(it.Output, "\n")
	if code, err := strconv.Atoi(strings.TrimPrefix(first, exitLabel)); err == nil {
		it.Exited, it.ExitCode, it.Output = true, code, rest
	} else if reason, refused := strings.CutPrefix(it.Output, refusedLabel); refused {
		it.Status, it.Output = event.Declined, reason
	}
}
