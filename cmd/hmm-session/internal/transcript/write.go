// Package transcript keeps each conversation as a file of events that
// hmm-render can replay. docs/state.md gives the format.
package transcript

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"hmm/pipeline/event"
	"hmm/pipeline/state"
)

const (
	version = 1
	// maxStored is how much of a command's or a tool's output is kept.
	maxStored = 8 << 10
)

// Path returns the file of a thread's transcript.
func Path(thread string) (string, error) {
	return state.Path("transcripts", state.Escape(thread)+".jsonl")
}

// Append adds whole lines to a thread's transcript. It only ever appends, so a
// kill or a full disk can tear the last line and harm no other.
func Append(thread, lines string) error {
	path, err := Path(thread)
	if err != nil {
		return err
	}
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, os.ErrNotExist) && state.MakeDir(filepath.Dir(path)) == nil {
		f, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil {
		last := []byte{0}
		if info.Size() == 0 {
			lines = header() + lines
		} else if _, _ = f.ReadAt(last, info.Size()-1); last[0] != '\n' {
			lines = "\n" + lines
		}
		_, err = f.WriteString(lines)
	}
	return errors.Join(err, f.Close())
}

func header() string {
	return event.Encode(event.HmmTranscript, struct {
		Version int `json:"version"`
	}{version})
}

// Line returns an event as it is stored, which is empty if it is not.
func Line(e *event.Event) string {
	if e.Type == event.Blank || e.Type == event.Invalid || e.Type == event.HmmTranscript || e.Type == event.HmmDelta || e.Level == event.Debug {
		return ""
	}
	line := e.Raw
	if !strings.HasPrefix(line, "{") || !strings.HasSuffix(line, "}\n") {
		line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) + "\n"
	}
	if e.Item == nil || len(line) <= maxStored {
		return line
	}
	switch e.Item.Type {
	case event.CommandExecution:
		if output := gjson.Get(line, "item.aggregated_output"); len(output.Str) > maxStored {
			return replace(line, output, quote(shorten(output.Str)))
		}
	case event.MCPToolCall:
		if result := gjson.Get(line, "item.result"); len(result.Raw) > maxStored {
			text := quote(shorten(event.JoinText(result.Get("content"))))
			return replace(line, result, `{"content":[{"type":"text","text":`+text+`}],"structured_content":null}`)
		}
	}
	return line
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

func replace(line string, value gjson.Result, with string) string {
	return line[:value.Index] + with + line[value.Index+len(value.Raw):]
}

// shorten keeps the start and the end of text.
func shorten(text string) string {
	if len(text) <= maxStored {
		return text
	}
	head, tail := maxStored/2, len(text)-maxStored/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + "\n[… not stored …]\n" + text[tail:]
}
