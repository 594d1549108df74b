package appserver

import (
	"strings"

	"github.com/tidwall/gjson"

	"hmm/pipeline/event"
)

// question returns what to ask about a request, and the results for a yes and
// a no. What cannot be shown exactly gets no question, and so a no. A request
// that is unknown gets no result either.
func (e *events) question(method string, params gjson.Result) (question event.Approval, yes, no string) {
	yes, no = `{"decision":"accept"}`, `{"decision":"decline"}`
	reason := params.Get("reason").Str
	switch method {
	case "item/commandExecution/requestApproval":
		question = event.Approval{Action: "run this outside the sandbox", Subject: params.Get("command").Str, Place: params.Get("cwd").Str, Reason: reason}
		if host := params.Get("networkApprovalContext.host").Str; host != "" {
			question.Action, question.Subject = "reach this host", host
		} else if kind := params.Get("kind").Str; kind != "" && kind != "command" {
			question.Action = "do this (" + kind + ")"
		}
	case "item/fileChange/requestApproval":
		question = event.Approval{Action: "apply this patch", Subject: e.patches[params.Get("itemId").Str], Reason: reason}
	case "mcpServer/elicitation/request":
		yes, no = `{"action":"accept","content":{}}`, `{"action":"decline"}`
		if meta := params.Get("_meta"); meta.Get("codex_approval_kind").Str == "mcp_tool_call" {
			question = event.Approval{Action: "call this tool", Subject: params.Get("message").Str + "\n" + meta.Get("tool_params").Raw}
		}
	case "item/permissions/requestApproval": // such a grant would outlast one action
		no = `{"permissions":{},"scope":"turn"}`
	case "item/tool/requestUserInput":
		no = `{"answers":{}}`
	default:
		no = ""
	}
	if question.Subject == "" {
		question = event.Approval{}
	}
	return question, yes, no
}

// patchText writes out the changes of a fileChange item. For a file that is
// added or deleted, Codex's "diff" is the bare content.
func patchText(changes gjson.Result) string {
	var b strings.Builder
	for _, change := range changes.Array() {
		kind, mark := change.Get("kind.type").Str, ""
		switch kind {
		case "add":
			mark = "+"
		case "delete":
			mark = "-"
		}
		b.WriteString("*** " + kind + " " + change.Get("path").Str)
		if to := change.Get("kind.move_path").Str; to != "" {
			b.WriteString(" and move it to " + to)
		}
		b.WriteString("\n")
		for line := range strings.Lines(change.Get("diff").Str) {
			b.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return b.String()
}
