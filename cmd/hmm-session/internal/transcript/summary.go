package transcript

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hmm/pipeline/event"
	"hmm/pipeline/state"
)

// Summary is what a list shows of one conversation.
type Summary struct {
	Thread, Host, Prompt string
	Last                 time.Time
	Turns                int
	Tokens               int64
}

// List summarises the transcripts, the most recent first.
func List(ctx context.Context) ([]Summary, error) {
	dir, err := state.Path("transcripts")
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var all []Summary
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".jsonl" {
			continue
		}
		s, err := summarize(ctx, filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b Summary) int { return b.Last.Compare(a.Last) })
	return all, nil
}

func summarize(ctx context.Context, path string) (s Summary, err error) {
	f, err := os.Open(path)
	if err != nil {
		return s, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil {
		s.Last = info.ModTime()
	}
	for batch := range event.Read(ctx, f) {
		for _, e := range batch.Events {
			switch {
			case e.Type == event.ThreadStarted:
				s.Thread = strings.Clone(e.ThreadID)
				s.Turns++
			case e.Type == event.HmmTurn && s.Prompt == "":
				s.Prompt, s.Host = strings.Clone(e.Turn.Prompt), strings.Clone(e.Turn.Host)
			case e.Type == event.HmmUsage && e.Usage.WholeThread:
				s.Tokens = e.Usage.Total()
			case e.Type == event.HmmUsage:
				s.Tokens += e.Usage.Total()
			}
		}
		err = batch.Err
	}
	return s, err
}
