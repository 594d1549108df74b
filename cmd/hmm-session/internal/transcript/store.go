package transcript

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hmm/pipeline/event"
	"hmm/pipeline/state"
)

const suffix = ".jsonl"

// Store is the folder of transcripts, and the index beside it. It knows a
// conversation by its thread's id as a file name, which for a UUID is the id.
type Store struct{ dir, index string }

// Open finds the store. It creates nothing.
func Open() (Store, error) {
	dir, err := state.Dir()
	return Store{filepath.Join(dir, "transcripts"), filepath.Join(dir, "index.tsv")}, err
}

// Path returns the file of a conversation.
func (s Store) Path(name string) string { return s.dir + "/" + name + suffix }

func (s Store) names() ([]string, error) {
	dir, err := os.Open(s.dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	files, err := dir.Readdirnames(0)
	names := files[:0]
	for _, file := range files {
		if name, ok := strings.CutSuffix(file, suffix); ok {
			names = append(names, name)
		}
	}
	return names, err
}

// Find returns the conversation whose id is, or alone starts with, prefix.
func (s Store) Find(prefix string) (string, error) {
	name := state.Escape(prefix)
	if _, err := os.Stat(s.Path(name)); err == nil {
		return name, nil
	}
	names, err := s.names()
	names = slices.DeleteFunc(names, func(other string) bool { return name == "" || !strings.HasPrefix(other, name) })
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", fmt.Errorf("no conversation has the id %s; `hmm /history` lists them", prefix)
	case len(names) > 1:
		slices.Sort(names)
		return "", fmt.Errorf("%d ids start with %s; give more of one:\n%s", len(names), prefix, strings.Join(names[:min(len(names), 10)], "\n"))
	default:
		return names[0], nil
	}
}

// Delete removes conversations, and every trace of them in hmm's state.
func (s Store) Delete(names ...string) (err error) {
	threads := map[string]bool{}
	for _, name := range names {
		threads[state.Unescape(name)] = true
		err = errors.Join(err, os.Remove(s.Path(name)))
	}
	state.Detach(threads)
	return errors.Join(err, s.repair())
}

// Read calls each with the events of a conversation.
func (s Store) Read(name string, each func(*event.Event)) error {
	data, err := os.ReadFile(s.Path(name))
	for line := range strings.Lines(string(data)) {
		e := event.Parse(line)
		each(&e)
	}
	return err
}
