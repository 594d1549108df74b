package agent

import (
	"context"
	"encoding/json"
	"path/filepath"

	"github.com/tidwall/gjson"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/cmd/hmm-agent/internal/plugin"
	"hmm/pipeline/ask"
	"hmm/pipeline/event"
)

var imageTool = chat.Tool{
	Name: "view_image", Description: "Look at a PNG, JPEG, GIF or WebP file.",
	Parameters: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`),
}

// call is a tool call, with what the hooks have said about it.
type call struct {
	id, tool string
	plugin.Verdict
}

func (c call) argument(name string) string { return gjson.GetBytes(c.ToolInput, name).Str }

// unambiguous keeps one value for each argument, so that a hook sees the one that is used.
func unambiguous(arguments string) json.RawMessage {
	fields := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(arguments), &fields) // a call's arguments are always an object
	return event.JSON(fields)
}

func failure(text string) chat.Item { return chat.Item{Text: text, Failed: true} }

// runCalls runs a reply's calls in order. What hooks add comes after all the
// results, since no provider lets a message come between them.
func (j *job) runCalls(ctx context.Context, calls []chat.Item) error {
	var added []string
	for _, it := range calls {
		j.thread.Flush()
		in := plugin.Input{Event: plugin.PreToolUse, Tool: it.Name, CallID: it.CallID, ToolInput: unambiguous(it.Text)}
		before, err := j.hook(ctx, in)
		if err != nil {
			return err
		}
		result := j.dispatch(ctx, call{it.CallID, it.Name, before})
		result.Kind, result.CallID = chat.Result, it.CallID
		j.thread.Add(result)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if added = append(added, before.Context...); before.Block != "" {
			continue
		}
		in.Event, in.ToolInput, in.ToolResponse = plugin.PostToolUse, before.ToolInput, event.JSON(struct {
			Stdout string `json:"stdout"`
			Failed bool   `json:"is_error"`
		}{result.Text, result.Failed})
		after, err := j.hook(ctx, in)
		if err != nil {
			return err
		}
		if added = append(added, after.Context...); after.Block != "" {
			added = append(added, after.Block)
		}
	}
	j.addContext(added...)
	return nil
}

func (j *job) dispatch(ctx context.Context, c call) chat.Item {
	switch tool, known := j.mcp[c.tool]; {
	case c.tool == shellName:
		return j.runCommand(ctx, c)
	case c.tool == imageTool.Name:
		return j.viewImage(ctx, c)
	case known:
		return j.callServer(ctx, c, tool)
	default:
		return failure("There is no tool " + c.tool + " here; use " + shellName + ".")
	}
}

// refusal returns why a call may not run, if it may not. The person is asked
// where a hook wants that, or where needed says why the call needs a yes.
func (j *job) refusal(ctx context.Context, c call, question event.Approval, needed string) string {
	if c.Block != "" {
		return "Refused by a hook: " + j.client.Redact(c.Block)
	}
	for _, reason := range []string{c.Ask, needed} {
		if question.Reason != "" && reason != "" {
			question.Reason += "; "
		}
		question.Reason += reason
	}
	switch {
	case question.Reason == "":
		return ""
	case !j.Ask:
		j.Out.Notice(event.Blocked, question.Subject+"\n"+question.Reason+"\nit needs your yes; --ask would ask for it")
		return "Refused: it needs the user's yes, and this turn cannot ask (" + question.Reason + ")."
	case j.Person(ctx, question) != ask.Yes:
		return "Refused by the user."
	default:
		return ""
	}
}

// callTool writes the events of a call that is not a command, around run.
func (j *job) callTool(ctx context.Context, c call, it event.Item, needed string, run func() (chat.Item, string, error)) (result chat.Item) {
	it.ID, it.Type, it.Status, it.Text = j.nextID(), event.MCPToolCall, event.InProgress, string(event.JSON(c.ToolInput))
	j.emit(event.ItemStarted, &it)
	question := event.Approval{Action: "call this tool", Subject: it.Server + "." + it.Tool + " " + it.Text}
	if it.Output = j.refusal(ctx, c, question, needed); it.Output == "" {
		var err error
		if result, it.Structured, err = run(); err != nil {
			it.Output = j.tidy(err.Error())
		}
	}
	if it.Output != "" {
		result = failure(it.Output)
	} else {
		result.Text = j.tidy(result.Text)
		it.Content = `[{"type":"text","text":` + string(event.JSON(result.Text)) + "}]"
		if it.Structured != j.tidy(it.Structured) {
			it.Structured = ""
		}
	}
	if it.Status = event.Completed; result.Failed {
		it.Status = event.Failed
	}
	j.emit(event.ItemCompleted, &it)
	j.thread.Called(c.id, &it)
	return result
}

func (j *job) viewImage(ctx context.Context, c call) chat.Item {
	return j.callTool(ctx, c, event.Item{Server: "hmm", Tool: imageTool.Name}, "", func() (chat.Item, string, error) {
		path := c.argument("path")
		if !filepath.IsAbs(path) {
			path = filepath.Join(j.Workspace, path)
		}
		image, err := chat.ReadImage(path)
		return chat.Item{Text: path, Images: []string{image}}, "", err
	})
}
