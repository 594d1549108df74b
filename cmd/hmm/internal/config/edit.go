package config

import (
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"hmm/pipeline/state"
)

// Get returns the value of a key, which is empty if it is not set.
func (f *File) Get(key string) string {
	for _, e := range f.entries {
		if e.key == key {
			return strings.Join(e.values, ",")
		}
	}
	return ""
}

// Set changes one key, or with an empty value removes it. All else stays as it was written.
func (f *File) Set(key, value string) error {
	line := ""
	if value != "" {
		encoded, err := toml.Marshal(map[string]string{key: value})
		if err != nil {
			return err
		}
		line = strings.TrimSpace(string(encoded))
	}
	text := f.text
	if line != "" {
		text = strings.TrimLeft(strings.TrimSuffix(text, "\n")+"\n", "\n") + line + "\n"
	}
	for _, e := range f.entries {
		if e.key == key {
			text = f.text[:e.start] + line + f.text[e.end:]
		}
	}
	f.text, f.entries = text, nil
	return f.parse([]byte(text))
}

// Save writes the file, privately. A link, as from a folder of dotfiles, stays a link.
func (f *File) Save() error {
	path := f.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return state.WriteFile(path, f.text)
}
