package rollout

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"hmm/pipeline/event"
	"hmm/pipeline/term"
)

// call is a tool call whose outcome is not known yet.
type call struct {
	id, tool, input string
	session         int64 // the running command that a write_stdin call is about
}

// The patterns are compiled on first use, since every stage's start-up counts.
var (
	patchHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\*\*\* (Add|Update|Delete) File: ([^\n\\"]+)`)
	})
	commandInScript = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*"|'[^']*'|` + "`[^`]*`)")
	})
)

func (t *Translator) call(payload event.Object) {
	c := &call{id: payload.Text("call_id"), tool: payload.Text("name"), input: payload.Text("input")}
	if strings.HasPrefix(payload.Text("namespace"), "mcp__") {
		return // it has an account of its own, and may be named like a tool below
	}
	arguments := gjson.Parse(payload.Text("arguments"))
	switch c.tool {
	case "exec_command", "shell_command", "shell", "sh":
		command := arguments.Get("cmd")
		if !command.Exists() {
			command = arguments.Get("command")
		}
		c.tool, c.input = "shell", commandLine(command)
		t.Emit(&event.Event{Type: event.ItemStarted, Item: &event.Item{ID: c.id, Type: event.CommandExecution, Text: c.input}})
	case "write_stdin":
		c.session = arguments.Get("session_id").Int()
	case "update_plan":
		plan := event.Item{Type: event.TodoList}
		for _, step := range arguments.Get("plan").Array() {
			plan.Steps = append(plan.Steps, event.Step{Text: step.Get("step").Str, Completed: step.Get("status").Str == "completed"})
		}
		t.finished(plan)
	case "exec":
		clear(t.ran)
	}
	t.calls[c.id] = c
}

func commandLine(command gjson.Result) string {
	if !command.IsArray() {
		return command.Str
	}
	var words []string
	for _, word := range command.Array() {
		words = append(words, word.Str)
	}
	return term.QuoteAll(words...)
}

// item reads Codex's own account of a call, which old versions do not record.
func (t *Translator) item(item event.Object) {
	switch id := item.Text("id"); item.Text("type") {
	case "UserMessage":
		t.finished(event.Item{Type: event.UserMessage, Text: event.JoinText(item.Get("content"))})
	case "CommandExecution":
		code, words := item.Get("exit_code"), item.Get("command").Array()
		it := event.Item{
			ID: id, Type: event.CommandExecution,
			Exited: code.Type == gjson.Number, ExitCode: int(code.Int()), Status: event.Status(item.Text("status")),
		}
		it.DeferOutput(item.Field("aggregated_output"))
		// The model's own words, as for the calls that have no such account.
		if it.Text = commandLine(item.Get("command")); len(words) == 3 && strings.HasSuffix(words[1].Str, "c") {
			it.Text = words[2].Str
		}
		t.ran[it.Text] = true
		delete(t.calls, id)
		t.finished(it)
	case "FileChange":
		t.patched(id, item)
	case "McpToolCall":
		t.called(id, item, item.Get("result"), item.Field("error").Text("message"))
	}
}

func (t *Translator) patched(id string, patch event.Object) {
	it := event.Item{ID: id, Type: event.FileChange, Status: event.Status(patch.Text("status")), Output: patch.Text("stderr")}
	for path, change := range patch.Get("changes").ForEach {
		it.Changes = append(it.Changes, event.Change{Path: path.Str, Kind: change.Get("type").Str})
	}
	delete(t.calls, id)
	t.finished(it)
}

func (t *Translator) called(id string, invocation event.Object, result gjson.Result, failure string) {
	it := event.Item{
		ID: id, Type: event.MCPToolCall, Status: event.Completed, Output: failure + event.JoinText(result.Get("content")),
		Server: invocation.Text("server"), Tool: invocation.Text("tool"), Text: invocation.Get("arguments").String(),
	}
	if failure != "" || result.Get("isError").Bool() {
		it.Status = event.Failed
	}
	t.finished(it)
}

// result reads what the model was told, for a call that has no better account.
func (t *Translator) result(payload event.Object) {
	c := t.calls[payload.Text("call_id")]
	if c == nil {
		return
	}
	output := event.JoinText(payload.Get("output"))
	switch c.tool {
	case "shell":
		t.commandResult(c, output)
		return
	case "write_stdin":
		if running := t.sessions[c.session]; running != nil && t.calls[running.id] != nil {
			t.commandResult(running, output)
		}
	case "apply_patch":
		t.refusedPatch(c, output)
	case "exec":
		t.scriptResult(c, output)
	}
	delete(t.calls, c.id)
}

func (t *Translator) commandResult(c *call, output string) {
	it := event.Item{ID: c.id, Type: event.CommandExecution, Text: c.input, Status: event.Failed, Output: output}
	header, body, _ := strings.Cut(output, "\nOutput:\n")
	for line := range strings.SplitSeq(header, "\n") {
		at := strings.LastIndexByte(line, ' ') + 1
		number, err := strconv.Atoi(line[at:])
		switch label := line[:at]; {
		case err != nil:
		case label == "Process running with session ID ":
			t.sessions[int64(number)] = c
			return
		case label == "Process exited with code " || label == "Exit code: ":
			it.Exited, it.ExitCode, it.Output = true, number, body
		}
	}
	delete(t.calls, c.id)
	t.finished(it)
}

func (t *Translator) refusedPatch(c *call, output string) {
	it := event.Item{ID: c.id, Type: event.FileChange, Status: event.Failed, Output: output}
	for _, match := range patchHeader().FindAllStringSubmatch(c.input, -1) {
		it.Changes = append(it.Changes, event.Change{Path: match[2], Kind: strings.ToLower(match[1])})
	}
	t.finished(it)
}

// scriptResult finds what was refused in code mode, where the model calls its
// tools from JavaScript. Only the script and what it printed are on record.
func (t *Translator) scriptResult(c *call, output string) {
	denial := Denial(output)
	if denial == "" {
		return
	}
	if strings.Contains(denial, "patch rejected") {
		t.refusedPatch(c, denial)
		return
	}
	code := gjson.Get(denial, "exit_code")
	if code.Exists() {
		denial = gjson.Get(denial, "output").Str
	}
	for i, match := range commandInScript().FindAllStringSubmatch(c.input, -1) {
		command := match[1][1 : len(match[1])-1]
		if match[1][0] == '"' {
			command = gjson.Parse(match[1]).Str
		}
		if !t.ran[command] {
			t.finished(event.Item{
				ID: c.id + "/" + strconv.Itoa(i), Type: event.CommandExecution, Text: command, Status: event.Failed,
				Output: denial, Exited: code.Int() != 0, ExitCode: int(code.Int()),
			})
		}
	}
}

// Denial returns the first line of output that reads like a refusal, if any.
// Codex gives no event for a command that fails fast with such a line.
func Denial(output string) string {
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		for _, sign := range []string{"read-only file system", "operation not permitted", "permission denied", "patch rejected", "rejected(", "failed to write file"} {
			if strings.Contains(lower, sign) {
				return strings.TrimSpace(line)
			}
		}
	}
	return ""
}
