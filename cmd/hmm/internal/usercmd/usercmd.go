// Package usercmd finds and installs a person's own slash commands: programs
// named hmm-cmd-NAME, and saved prompts named NAME.md.
package usercmd

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hmm/pipeline/cli"
	"hmm/pipeline/state"
)

const programPrefix, promptSuffix = "hmm-cmd-", ".md"

// Command is a program or a saved prompt.
type Command struct {
	Name, Path string
	IsPrompt   bool
}

func folder() (string, error) {
	dir, err := state.ConfigDir()
	return filepath.Join(dir, "commands"), err
}

func validName(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// Find looks in the config folder, then on PATH.
func Find(name string) (Command, bool) {
	if !validName(name) {
		return Command{}, false
	}
	if dir, err := folder(); err == nil {
		if path, err := exec.LookPath(filepath.Join(dir, programPrefix+name)); err == nil {
			return Command{name, path, false}, true
		}
		path := filepath.Join(dir, name+promptSuffix)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return Command{name, path, true}, true
		}
	}
	path, err := exec.LookPath(programPrefix + name)
	return Command{name, path, false}, err == nil
}

// All returns the commands, by name.
func All() (all []Command) {
	own, _ := folder()
	var names []string
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), own) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name, ok := strings.CutPrefix(entry.Name(), programPrefix); ok {
				names = append(names, name)
			} else if name, ok := strings.CutSuffix(entry.Name(), promptSuffix); ok && dir == own {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if command, ok := Find(name); ok {
			all = append(all, command)
		}
	}
	return all
}

// Add copies a file into the config folder. reserved says which names are hmm's own.
func Add(file string, reserved func(name string) bool) (Command, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return Command{}, fmt.Errorf("cannot read %s: %w", file, cli.Reason(err))
	}
	dir, err := folder()
	if err != nil {
		return Command{}, err
	}
	base := filepath.Base(file)
	c := Command{Name: strings.TrimPrefix(strings.TrimSuffix(base, filepath.Ext(base)), programPrefix), IsPrompt: filepath.Ext(base) == promptSuffix}
	mode := os.FileMode(0o600)
	if c.Path = filepath.Join(dir, c.Name+promptSuffix); !c.IsPrompt {
		c.Path, mode = filepath.Join(dir, programPrefix+c.Name), 0o700
		// Saved on Windows, a script would name an interpreter that does not exist.
		if script := bytes.TrimPrefix(data, []byte("\ufeff")); bytes.HasPrefix(script, []byte("#!")) {
			if first, _, _ := bytes.Cut(script, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
				script = bytes.ReplaceAll(script, []byte("\r\n"), []byte("\n"))
			}
			data = script
		} else if !bytes.Contains(data, []byte{0}) {
			return c, fmt.Errorf("%s is neither a program nor a prompt; start it with a #! line, or name it NAME.md", file)
		}
	}
	switch old, exists := Find(c.Name); {
	case !validName(c.Name):
		return c, fmt.Errorf("%s: a command's name takes letters, digits, - and _", file)
	case reserved(c.Name):
		return c, fmt.Errorf("/%s is one of hmm's own commands; rename the file", c.Name)
	case exists && filepath.Dir(old.Path) == dir:
		if was, _ := os.ReadFile(old.Path); !bytes.Equal(was, data) {
			return c, fmt.Errorf("/%s exists already; to replace it, first remove %s", c.Name, old.Path)
		}
	}
	if err := state.WriteFile(c.Path, string(data)); err != nil {
		return c, err
	}
	return c, os.Chmod(c.Path, mode)
}
