// Package manifest reads hum.yaml and the dotenv files that it names. Its errors
// give a file, a line and a cause, and never quote an environment value.
package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/pipeline/cli"
	"hmm/pipeline/saved"
)

const (
	maxEnvFiles  = 16
	maxProcesses = 1000
)

// Manifest is a valid manifest.
type Manifest struct {
	Path    string
	Inherit bool
	// Specs are in the file's order, and lack their EnvDigest until Environment is called.
	Specs []api.Spec

	root     string
	envFiles []envFile
}

// Load reads the manifest at path, for the project at root.
func Load(root, path string) (*Manifest, error) {
	text, err := readText(root, path)
	if err != nil {
		return nil, api.BadManifest.Errorf("%s: %v", path, err)
	}
	return parse(root, path, text)
}

// Find returns the spec of a name, or nil. A nil Manifest declares nothing.
func (m *Manifest) Find(name string) *api.Spec {
	if m != nil {
		if at := slices.IndexFunc(m.Specs, func(s api.Spec) bool { return s.Name == name }); at >= 0 {
			return &m.Specs[at]
		}
	}
	return nil
}

// WithPrerequisites returns names and all that they come after, in the file's order.
func (m *Manifest) WithPrerequisites(names []string) (all []string) {
	wanted := map[string]bool{}
	var want func(names []string)
	want = func(names []string) {
		for _, name := range names {
			if !wanted[name] {
				wanted[name] = true
				want(m.Find(name).After)
			}
		}
	}
	want(names)
	for _, spec := range m.Specs {
		if wanted[spec.Name] {
			all = append(all, spec.Name)
		}
	}
	return all
}

var errOutside = errors.New("it is outside the project")

// inside checks that path stays below root once its links are followed. What
// does not exist yet, and may be made by an earlier step, is judged by its parent.
func inside(root, path string) error {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, os.ErrNotExist) {
		return inside(root, filepath.Dir(path))
	}
	if err != nil {
		return cli.Reason(err)
	}
	if relative, err := filepath.Rel(root, resolved); err != nil || !filepath.IsLocal(relative) {
		return fmt.Errorf("%w %s", errOutside, root)
	}
	return nil
}

// readText returns a file of the project as UTF-8 with plain newlines.
func readText(root, path string) (string, error) {
	if err := inside(root, path); err != nil {
		return "", err
	}
	return saved.Text(path)
}

func lineError(path string, line int, format string, args ...any) error {
	return api.BadManifest.Errorf("%s:%d: %s", path, line, fmt.Sprintf(format, args...))
}
