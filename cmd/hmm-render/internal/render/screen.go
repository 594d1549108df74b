package render

import (
	"os"
	"strings"

	"hmm/pipeline/cli"
	"hmm/pipeline/term"
	"hmm/pipeline/view"
)

// stream is stdout or stderr, with what waits to be written to it.
type stream struct {
	file    *os.File
	palette term.Palette
	pending *[]byte
}

func (s *stream) write(text string) { *s.pending = append(*s.pending, text...) }

// line writes one line in one style. The parts must be safe already.
func (s *stream) line(style term.Style, parts ...string) {
	if s.palette {
		s.write(s.palette.Paint(style, strings.Join(parts, "")))
	} else {
		for _, part := range parts {
			s.write(part)
		}
	}
	s.write("\n")
}

// text writes any text as it is written, with a final newline.
func (s *stream) text(text string) {
	text = term.Safe(text)
	if s.write(text); !strings.HasSuffix(text, "\n") {
		s.write("\n")
	}
}

// block writes any text after a label. Its further lines are indented, so that
// none of them can pass for a line of hmm's own.
func (s *stream) block(style term.Style, label, text string) {
	for line := range strings.SplitSeq(term.Safe(strings.TrimRight(text, "\r\n")), "\n") {
		s.line(style, label, line)
		label = "  "
	}
}

// screen is all that the renderer writes to. It gathers the output of a batch
// of events, and keeps the spinner out of its way.
type screen struct {
	out, log stream
	// shared says that both streams go to one place, where their order matters.
	shared  bool
	spinner *thinking

	// live is the foot of the terminal, and nil if stdout is none. It shows
	// preview, until that is printed for good or keepPreview gives up on it.
	live        *region
	preview     func(columns, rows int) []string
	keepPreview func()
	unmute      func() // set while keys are not echoed

	err    error // the write that failed
	failed bool  // the exit status will be 1
}

func newScreen(std cli.Streams, o view.Options) *screen {
	s := &screen{
		out:     stream{std.Out, o.Color.Palette(std.Out), new([]byte)},
		log:     stream{std.Err, o.Color.Palette(std.Err), new([]byte)},
		spinner: &thinking{},
		preview: func(int, int) []string { return nil }, keepPreview: func() {},
	}
	if term.Animated(std.Out) {
		s.live = &region{}
	}
	outInfo, _ := std.Out.Stat()
	logInfo, _ := std.Err.Stat()
	if s.shared = os.SameFile(outInfo, logInfo) || s.live != nil && term.IsTerminal(std.Err); s.shared {
		s.log.pending = s.out.pending
	}
	if !o.NoSpinner && !o.JSON && o.Detail != view.Quiet && term.Animated(std.Err) {
		s.spinner = &thinking{
			tty: std.Err, palette: s.log.palette,
			piped: outInfo != nil && outInfo.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0,
		}
	}
	return s
}

// width returns the cells that an answer may take, or zero for any number.
func (s *screen) width() int {
	columns, _ := term.Size(s.out.file)
	return columns
}

// note writes a labelled message to stderr.
func (s *screen) note(style term.Style, label, text string) {
	s.log.write(s.log.palette.Paint(style, label+":") + " ")
	s.log.block(term.Plain, "", text)
}

// fail reports an error that is no turn's own.
func (s *screen) fail(message string) {
	s.failed = true
	s.note(term.Red, "hmm-render", message)
}

// flush writes what has gathered. While more is awaited, the preview or the
// spinner shows below it.
func (s *screen) flush(waiting bool) error {
	output, previewing := *s.out.pending, false
	if s.live != nil {
		var preview []string
		columns, rows := term.Size(s.out.file)
		if waiting && rows > 2 {
			preview = s.preview(columns, rows)
		}
		output, previewing = s.live.update(output, preview, columns, rows), preview != nil
		s.mute(waiting && (previewing || s.spinner.tty != nil))
	}
	if len(output)+len(*s.log.pending) > 0 || !waiting {
		s.spinner.stop()
	}
	if len(output) > 0 && s.err == nil {
		_, err := s.out.file.Write(output)
		s.err = cli.WriteError(err)
		s.spinner.wrote()
	}
	*s.out.pending = (*s.out.pending)[:0]
	if len(*s.log.pending) > 0 && s.err == nil {
		_, _ = s.log.file.Write(*s.log.pending) // there is nowhere to report that
	}
	*s.log.pending = (*s.log.pending)[:0]
	if waiting && !previewing && s.err == nil {
		s.spinner.start()
	}
	return s.err
}

// mute keeps typed keys from moving the cursor under what is being drawn.
// They still reach whatever reads the terminal next.
func (s *screen) mute(on bool) {
	if on && s.unmute == nil {
		cli.CatchSignals()
		s.unmute = term.Mute(s.out.file)
	} else if !on && s.unmute != nil {
		s.unmute()
		s.unmute = nil
	}
}

func (s *screen) close() {
	s.spinner.stop()
	s.mute(false)
}
