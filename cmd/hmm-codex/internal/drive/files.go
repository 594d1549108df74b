package drive

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hmm/pipeline/cli"
	"hmm/pipeline/saved"
)

// schema is the file of --output-schema.
type schema struct {
	text string
	// plain says that Codex can read the file itself: it is no pipe, and has no byte order mark.
	plain bool
}

// readFiles does for a turn's files what both transports need.
func (j *job) readFiles() (err error) {
	for i, image := range j.Images {
		if j.Images[i], err = filepath.Abs(image); err != nil {
			return fmt.Errorf("--image %s: %w", image, err)
		}
	}
	if path := j.Codex.OutputSchema; path != "" {
		if j.schema, err = readSchema(path); err != nil {
			return fmt.Errorf("--output-schema %s: %w", path, cli.Reason(err))
		}
	}
	return nil
}

func readSchema(path string) (schema, error) {
	f, err := os.Open(path)
	if err != nil {
		return schema{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return schema{}, err
	}
	var raw strings.Builder
	text, err := saved.Decode(io.TeeReader(f, &raw), saved.MaxText)
	return schema{text, info.Mode().IsRegular() && raw.String() == text}, err
}

// standIns is a folder for files that `codex exec` would misread as they are. It is made for the first.
type standIns struct{ dir string }

func (s *standIns) path(name string) (path string, err error) {
	if s.dir == "" {
		s.dir, err = os.MkdirTemp("", "hmm-")
	}
	return filepath.Join(s.dir, name), err
}

func (s *standIns) remove() { _ = os.RemoveAll(s.dir) }

// images gives a file through a link if its path has a comma, at which exec would split it.
func (s *standIns) images(images []string) (paths []string, err error) {
	for i, image := range images {
		path := image
		if strings.Contains(image, ",") {
			if path, err = s.path(strconv.Itoa(i) + "-" + strings.ReplaceAll(filepath.Base(image), ",", "_")); err == nil {
				err = os.Symlink(image, path)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("--image %s: %w", image, err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// schema gives a copy of a file that is not plain.
func (s *standIns) schema(path string, read schema) (string, error) {
	if path == "" || read.plain {
		return path, nil
	}
	copied, err := s.path("schema.json")
	if err == nil {
		err = os.WriteFile(copied, []byte(read.text), 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("--output-schema %s: %w", path, err)
	}
	return copied, nil
}
