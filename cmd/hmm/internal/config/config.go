// Package config reads hmm's configuration files into its flags. It never looks
// in the working directory, which may be anyone's.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2/unstable"

	"hmm/pipeline/cli"
	"hmm/pipeline/saved"
	"hmm/pipeline/state"
)

// SystemFile holds what an administrator sets for everyone.
const SystemFile = "/etc/hmm/config.toml"

// UserFile returns the user's file, which may not exist. It is empty if there is no home.
func UserFile() string {
	dir, err := state.ConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "config.toml")
}

// Load applies the system's file and then the user's, or the one that was named instead.
func Load(app *cli.App, system, named string) error {
	for i, path := range []string{system, UserFile()} {
		required := i == 1 && named != ""
		if required {
			path = named
		}
		file, err := Read(path)
		if !required && (errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
			continue
		}
		if err == nil {
			err = file.apply(app)
		}
		if err != nil {
			return cli.Usagef("%w", err)
		}
	}
	return nil
}

// File is a parsed config file.
type File struct {
	path    string
	text    string
	private bool
	entries []entry
}

type entry struct {
	key        string
	values     []string
	list       bool
	line       int
	start, end int // of `key = value` in the text
}

// Read parses a file. After an error the File is empty, and can still be written.
func Read(path string) (*File, error) {
	file := &File{path: path}
	f, err := os.Open(path)
	if err != nil {
		return file, fmt.Errorf("cannot read %s: %w", path, cli.Reason(err))
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil {
		file.private = info.Mode().Perm()&0o077 == 0
	}
	text, err := saved.Decode(f, saved.MaxText)
	if err != nil {
		return file, fmt.Errorf("cannot read %s: %w", path, err)
	}
	file.text = text
	return file, file.parse([]byte(text))
}

// parse uses the library's parser and not its decoder, which forgets the lines.
func (f *File) parse(data []byte) error {
	var p unstable.Parser
	line, counted := 1, 0
	lineAt := func(offset uint32) int {
		if int(offset) > counted {
			line, counted = line+strings.Count(f.text[counted:offset], "\n"), int(offset)
		}
		return line
	}
	for p.Reset(data); p.NextExpression(); {
		node := p.Expression()
		e := entry{start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length)}
		for parts := node.Key(); parts.Next(); {
			e.key, e.line = strings.TrimPrefix(e.key+"."+string(parts.Node().Data), "."), lineAt(parts.Node().Raw.Offset)
		}
		if node.Kind != unstable.KeyValue {
			return fmt.Errorf("%s:%d: [%s]: hmm's settings are in no table", f.path, e.line, e.key)
		}
		values := []*unstable.Node{node.Value()}
		if e.list = values[0].Kind == unstable.Array; e.list {
			values = nil
			for items := node.Value().Children(); items.Next(); {
				values = append(values, items.Node())
			}
		}
		for _, value := range values {
			if value.Kind == unstable.Array || value.Kind == unstable.InlineTable {
				return fmt.Errorf("%s:%d: %s: expected a string, a number, true, false or a list of strings", f.path, e.line, e.key)
			}
			e.values = append(e.values, string(value.Data))
		}
		f.entries = append(f.entries, e)
	}
	if bad, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		return fmt.Errorf("%s:%d: not valid TOML: %s", f.path, lineAt(uint32(min(cap(data)-cap(bad.Highlight), len(data)))), bad.Message)
	}
	return p.Error()
}

func (f *File) apply(app *cli.App) error {
	settings, seen := map[string]*cli.Flag{}, map[string]int{}
	for _, s := range app.Settings() {
		settings[s.Key()] = s
	}
	for _, e := range f.entries {
		var err error
		source := fmt.Sprintf("%s:%d", f.path, e.line)
		switch s := settings[e.key]; {
		case s == nil:
			err = unknown(app, e.key)
		case seen[e.key] != 0:
			err = fmt.Errorf("already set on line %d", seen[e.key])
		case s.Secret() && !f.private:
			err = fmt.Errorf("others can read this file; run: chmod 600 %s", f.path)
		case e.list && !s.List:
			err = errors.New("expected one value, not a list")
		default:
			err = app.Apply(s, source, e.values...)
		}
		if seen[e.key] = e.line; err != nil {
			return fmt.Errorf("%s: %s: %w", source, e.key, err)
		}
	}
	return nil
}

func unknown(app *cli.App, key string) error {
	var keys []string
	for _, s := range app.Settings() {
		keys = append(keys, s.Key())
	}
	for _, f := range app.Flags() {
		if f.Key() == key {
			return fmt.Errorf("--%s lasts one call, so it is only a flag", f.Names[0])
		}
	}
	if near := cli.Nearest(strings.TrimPrefix(strings.TrimPrefix(key, "no_"), "no-"), keys); near != "" {
		return fmt.Errorf("unknown setting; did you mean %s?", near)
	}
	return errors.New("unknown setting; `man hmm` lists them")
}
