package drive

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hmm/pipeline/cli"
	"hmm/pipeline/saved"
)

// standIns is a folder for files that Codex would misread as they are. It is made for the first.
type standIns struct{ dir string }

func (s *standIns) path(name string) (path string, err error) {
	if s.dir == "" {
		s.dir, err = os.MkdirTemp("", "hmm-")
	}
	return filepath.Join(s.dir, name), err
}

func (s *standIns) remove() { _ = os.RemoveAll(s.dir) }

// settleFiles points the turn's options at files that Codex reads as meant.
func (j *job) settleFiles(s *standIns) (err error) {
	for i, image := range j.Images {
		if j.Images[i], err = s.image(i, image); err != nil {
			return fmt.Errorf("--image %s: %w", image, err)
		}
	}
	if schema := j.Codex.OutputSchema; schema != "" {
		if j.Codex.OutputSchema, err = s.schema(schema); err != nil {
			return fmt.Errorf("--output-schema %s: %w", schema, cli.Reason(err))
		}
	}
	return nil
}

// image gives a file through a link if its path has a comma, at which Codex would split it.
func (s *standIns) image(n int, path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil || !strings.Contains(path, ",") {
		return path, err
	}
	link, err := s.path(strconv.Itoa(n) + "-" + strings.ReplaceAll(filepath.Base(path), ",", "_"))
	if err != nil {
		return "", err
	}
	return link, os.Symlink(path, link)
}

// schema copies a file that has a byte order mark, or that can be read only once.
func (s *standIns) schema(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := saved.Decode(f, saved.MaxText)
	if plain, _ := saved.Bytes(path, saved.MaxText); err != nil || string(plain) == text {
		return path, err
	}
	if path, err = s.path("schema.json"); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte(text), 0o600)
}
