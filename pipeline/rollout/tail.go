package rollout

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hmm/pipeline/event"
)

// Home returns Codex's own folder.
func Home() string {
	if home := os.Getenv("CODEX_HOME"); home != "" {
		return home
	}
	return filepath.Join(os.Getenv("HOME"), ".codex")
}

// Path returns where a thread's rollout is, or nothing if it has none.
func Path(thread string) string { return locate(thread, true) }

func find(thread string, everywhere bool) *os.File {
	f, _ := os.Open(locate(thread, everywhere))
	return f
}

// locate looks for a thread's rollout. A version 7 UUID tells the day, to within
// a time zone, so the search does not grow with the number of threads.
func locate(thread string, everywhere bool) string {
	var days []string
	if digits := strings.Replace(thread, "-", "", 1); len(digits) > 12 {
		if millis, err := strconv.ParseInt(digits[:12], 16, 64); err == nil {
			for _, offset := range []int{0, -1, 1} {
				days = append(days, time.UnixMilli(millis).UTC().AddDate(0, 0, offset).Format("2006/01/02"))
			}
		}
	}
	if everywhere {
		days = append(days, "*/*/*")
	}
	sessions := filepath.Join(Home(), "sessions")
	for _, day := range days {
		if found, _ := fs.Glob(os.DirFS(sessions), path.Join(day, "rollout-*-"+thread+".jsonl")); len(found) > 0 {
			return filepath.Join(sessions, found[0])
		}
	}
	return ""
}

// Tail follows a rollout while Codex adds a turn to it.
type Tail struct {
	translator Translator
	thread     string
	file       *os.File
	partial    string
	// blind says that the thread has a past which could not be read.
	blind bool
}

// FollowNew follows a thread that has just started. Its file may never appear.
func FollowNew(thread string, emit func(*event.Event)) *Tail {
	return &Tail{translator: Translator{Emit: emit}, thread: thread}
}

// FollowResumed follows a thread from its present end. Call it before the turn starts.
func FollowResumed(thread string, emit func(*event.Event)) *Tail {
	t := FollowNew(thread, emit)
	if t.file = find(thread, true); t.file == nil {
		t.blind = true
		return t
	}
	// Only the last token count matters, so read backwards until there is one.
	end, _ := t.file.Seek(0, io.SeekEnd)
	for size, start := int64(32<<10), end; start > 0 && t.translator.total == (event.Tokens{}); size *= 4 {
		start = max(end-size, 0)
		data := make([]byte, end-start)
		n, _ := t.file.ReadAt(data, start)
		for _, line := range slices.Backward(strings.Split(string(data[:n]), "\n")) {
			if strings.Contains(line, `"token_count"`) && t.translator.total == (event.Tokens{}) {
				t.feed(line)
			}
		}
	}
	t.translator.before = t.translator.total
	return t
}

func (t *Tail) feed(line string) {
	e := event.Parse(line)
	t.translator.Feed(&e)
}

// Poll emits the events of what has been added since the last call.
func (t *Tail) Poll() {
	if t.file == nil && !t.blind {
		t.file = find(t.thread, false)
	}
	if t.file == nil {
		return
	}
	data, _ := io.ReadAll(t.file) // the rollout only adds detail; the turn does not depend on it
	text := t.partial + string(data)
	whole := strings.LastIndexByte(text, '\n') + 1
	for line := range strings.Lines(text[:whole]) {
		t.feed(line)
	}
	t.partial = text[whole:]
}

// Usage returns the turn's own share of the total that Codex reported for the
// thread. With no report, as after a failure, it goes by the rollout, and is nil
// if that shows nothing.
func (t *Tail) Usage(reported *event.Usage) *event.Usage {
	usage, total := t.translator.context, t.translator.total
	if reported != nil {
		total = reported.Tokens
	} else if total == t.translator.before {
		return nil
	}
	usage.Tokens, usage.WholeThread = total.Since(t.translator.before), t.blind
	return &usage
}
