package render

import (
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/briandowns/spinner"

	"hmm/pipeline/term"
)

const (
	frameTime = 80 * time.Millisecond
	growTime  = 400 * time.Millisecond // for each further m
)

var dots = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// thinking is the indicator that grows while the model is silent. With no tty it does nothing.
type thinking struct {
	tty     *os.File
	palette term.Palette
	// piped says that another program prints our stdout, at moments of its own.
	piped bool

	running   *spinner.Spinner
	label     atomic.Pointer[string] // nil for "thinking"
	lineFreed bool
}

func (t *thinking) start() {
	if t.tty == nil || t.running != nil || !term.Foreground(t.tty) {
		return
	}
	if columns, _ := term.Size(t.tty); !t.lineFreed && columns > 0 {
		// The spinner wipes its line. A full row of spaces leaves a line that
		// someone has begun, and stays on one that is empty.
		_, _ = t.tty.WriteString(strings.Repeat(" ", columns) + "\r")
		t.lineFreed = true
	}
	// A spinner that has been stopped may never start again, so each wait gets its
	// own. The whole frame is its suffix: it would pick its colours by stdout.
	s := spinner.New([]string{""}, frameTime, spinner.WithWriterFile(t.tty), spinner.WithHiddenCursor(false))
	began := time.Now()
	s.PreUpdate = func(s *spinner.Spinner) { s.Suffix = t.frame(time.Since(began)) }
	s.Start()
	t.running = s
}

func (t *thinking) frame(waited time.Duration) string {
	label := "(thinking)"
	if other := t.label.Load(); other != nil {
		label = "(" + *other + ")"
	}
	columns, _ := term.Size(t.tty)
	if columns == 0 {
		columns = 80
	}
	// The library counts bytes when it erases, so the frame must fit in those.
	room := columns - len("⠋ h… ") - len(label) - 1
	dot := string(dots[int(waited/frameTime)%len(dots)])
	if room < 2 {
		return t.palette.Paint(term.Yellow, dot)
	}
	hum := dot + " h" + strings.Repeat("m", min(4+int(waited/growTime), room)) + "…"
	return t.palette.Paint(term.Yellow, hum) + " " + t.palette.Paint(term.Dim, label)
}

func (t *thinking) stop() {
	if t.running != nil {
		t.running.Stop()
		t.running = nil
	}
}

// wrote retires the spinner once a reader of the pipe has something to print across it.
func (t *thinking) wrote() {
	if t.piped {
		t.tty = nil
	}
}
