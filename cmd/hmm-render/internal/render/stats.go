package render

import (
	"os"
	"strconv"

	"hmm/pipeline/event"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

// tally is one row of --stats.
type tally struct {
	in                                           *input
	turns, failedTurns, commands, failedCommands int64
	tokens                                       event.Tokens
}

// stats is --stats. It prints nothing until all inputs are read.
type stats struct {
	files   []*tally
	running map[string]bool // the ids of this turn's commands that have not finished
}

func (s *stats) open(in *input) {
	s.files, s.running = append(s.files, &tally{in: in}), map[string]bool{}
}

func (s *stats) event(e *event.Event) {
	if e.Item == nil || e.Item.Type != event.CommandExecution {
		return
	}
	switch file := s.files[len(s.files)-1]; e.Type {
	case event.ItemStarted:
		s.running[e.Item.ID] = true
	case event.ItemCompleted:
		delete(s.running, e.Item.ID)
		if file.commands++; !e.Item.Succeeded() {
			file.failedCommands++
		}
	}
}

func (s *stats) finish(t *outcome) {
	file := s.files[len(s.files)-1]
	file.commands += int64(len(s.running))
	file.failedCommands += int64(len(s.running))
	clear(s.running)
	if file.turns++; t.failed {
		file.failedTurns++
	}
	if t.usage != nil {
		file.tokens = file.tokens.Plus(t.usage.Tokens)
	}
}

func (s *stats) print(out *os.File, palette term.Palette) error {
	columns := table.Columns("FILE", ">TURNS", ">FAILED", ">COMMANDS", ">CMD-FAILED", ">INPUT", ">CACHED", ">OUTPUT")
	row := func(name string, numbers []int64) []string {
		cells := []string{name}
		for _, n := range numbers {
			cells = append(cells, strconv.FormatInt(n, 10))
		}
		return cells
	}
	var rows [][]string
	total := make([]int64, len(columns)-1)
	for _, f := range s.files {
		if !f.in.isLog {
			continue
		}
		numbers := []int64{f.turns, f.failedTurns, f.commands, f.failedCommands, f.tokens.Input, f.tokens.Cached, f.tokens.Output}
		for i, n := range numbers {
			total[i] += n
		}
		rows = append(rows, row(f.in.name, numbers))
	}
	if len(rows) == 0 {
		return nil
	}
	return table.Print(out, palette, columns, append(rows, row("total", total)))
}
