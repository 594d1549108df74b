// Package state keeps what hmm remembers between calls: where it lives, which
// thread a terminal has, and the lock that makes calls take turns. Folders are
// 0700 and files 0600.
package state

import (
	"errors"
	"os"
	"path/filepath"
)

// Dir returns the state folder, which may not exist yet.
func Dir() (string, error) {
	if dir := os.Getenv("HMM_STATE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	return xdg("XDG_STATE_HOME", ".local/state")
}

// ConfigDir returns the folder that is reserved for hmm's configuration.
func ConfigDir() (string, error) { return xdg("XDG_CONFIG_HOME", ".config") }

func xdg(variable, belowHome string) (string, error) {
	// The XDG specification says to ignore a relative path.
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, "hmm"), nil
	}
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Join(home, belowHome, "hmm"), nil
	}
	return "", errors.New("HOME is not set; set it, or HMM_STATE_DIR")
}

// Path returns a path in the state folder.
func Path(elements ...string) (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, filepath.Join(elements...)), nil
}

// MakeDir creates a private folder and its parents.
func MakeDir(dir string) error { return os.MkdirAll(dir, 0o700) }

// WriteFile replaces a private file in one step, so that no reader sees a part
// of it. It does not wait for the disk: that would take longer than the rest of
// a turn, and a power cut ends the terminal that the file belongs to.
func WriteFile(path, content string) error {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
