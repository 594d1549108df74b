package command

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/pipeline/term"
)

// screen prints entries. The supervisor's notes go to stderr, so that a pipe gets only output.
type screen struct {
	*call
	named bool     // each line starts with its process's name
	errs  *os.File // where a process's stderr goes
	raw   bool     // the terminal is in raw mode

	open    source // whose line is unfinished, if anyone's
	file    *os.File
	pending strings.Builder
}

type source struct {
	name   string
	stream api.Stream
}

func (s *screen) show(replies ...api.Reply) (err error) {
	type namedEntry struct {
		name string
		api.Entry
	}
	var all []namedEntry
	for _, reply := range replies {
		if s.json {
			err = cmp.Or(err, s.printJSON(document{Reply: reply}))
			continue
		}
		name := reply.Process.Name
		for _, entry := range reply.Entries {
			all = append(all, namedEntry{name, entry})
		}
		if reply.Dropped > 0 {
			err = cmp.Or(err, s.close())
			s.warn("%s: %d lines are no longer in the log", name, reply.Dropped)
		}
	}
	if len(replies) > 1 {
		slices.SortStableFunc(all, func(a, b namedEntry) int { return a.Time.Compare(b.Time) })
	}
	for _, e := range all {
		err = cmp.Or(err, s.add(source{e.name, e.Stream}, e.Text))
	}
	return cmp.Or(err, s.flush())
}

func (s *screen) add(from source, text string) (err error) {
	file := s.std.Out
	switch from.stream {
	case api.Stderr:
		file = s.errs
	case api.System:
		if s.Stream != api.System {
			file = s.std.Err
		}
	}
	if s.open != from {
		s.endLine()
	}
	if file != s.file {
		err, s.file = s.flush(), file
	}
	if s.raw { // this is how the process's terminal rubs out a typed character
		parts := strings.Split(text, "\b \b")
		for i := range parts {
			parts[i] = readable(parts[i])
		}
		text = strings.Join(parts, "\b \b")
	} else {
		text = readable(text)
	}
	for line := range strings.Lines(text) {
		if s.named && s.open != from {
			s.pending.WriteString(from.name + " | ")
		}
		if s.open = from; strings.HasSuffix(line, "\n") {
			s.open = source{}
		}
		if from.stream == api.System {
			line = term.Auto.Palette(file).Paint(term.Dim, "["+strings.TrimSuffix(line, "\n")+"]") + "\n"
		}
		s.pending.WriteString(line)
	}
	return err
}

// readable makes output safe. Each redrawing of a progress bar becomes a line.
func readable(text string) string { return term.Safe(strings.ReplaceAll(text, "\r", "\n")) }

func (s *screen) endLine() {
	if s.open != (source{}) {
		s.pending.WriteString("\n")
		s.open = source{}
	}
}

func (s *screen) flush() error {
	text := s.pending.String()
	if s.pending.Reset(); text == "" {
		return nil
	}
	if s.raw && term.IsTerminal(s.file) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return write(s.file, text)
}

func (s *screen) close() error {
	s.endLine()
	return s.flush()
}
