package transcript

import (
	"strings"

	"github.com/tidwall/gjson"

	"hmm/pipeline/clip"
	"hmm/pipeline/event"
)

// maxStored is how much of a command's or a tool's output is kept.
const maxStored = 8 << 10

// stored returns an event as it is stored, which is empty if it is not.
func stored(e *event.Event) string {
	if e.Type == event.Blank || e.Type == event.Invalid || e.Type == event.HmmTranscript || e.Type == event.HmmDelta || e.Level == event.Debug {
		return ""
	}
	line := e.Raw
	if !strings.HasPrefix(line, "{") || !strings.HasSuffix(line, "}\n") {
		line = string(e.Object()) + "\n"
	}
	if e.Item == nil || len(line) <= maxStored {
		return line
	}
	switch e.Item.Type {
	case event.CommandExecution:
		if output := gjson.Get(line, "item.aggregated_output"); len(output.Str) > maxStored {
			return replace(line, output, quote(clip.Text(output.Str, maxStored)))
		}
	case event.MCPToolCall:
		if result := gjson.Get(line, "item.result"); len(result.Raw) > maxStored {
			text := quote(clip.Text(event.JoinText(result.Get("content")), maxStored))
			return replace(line, result, `{"content":[{"type":"text","text":`+text+`}],"structured_content":null}`)
		}
	}
	return line
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

func replace(line string, value gjson.Result, with string) string {
	return line[:value.Index] + with + line[value.Index+len(value.Raw):]
}
