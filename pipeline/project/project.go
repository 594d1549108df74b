// Package project says which project a folder belongs to, and whether that
// project uses hmm-proc. hmm asks on every turn, so it only looks at names.
package project

import (
	"encoding/hex"
	"hash/fnv"
	"os"
	"path/filepath"

	"hmm/pipeline/state"
)

// Project is a folder, seen as a part of a whole. Both paths are absolute and
// free of links. The zero Project is the global scope, which has no folder.
type Project struct {
	Dir string
	// Root is the top of Dir's git worktree. Outside git it is Dir itself, since
	// a manifest further up, as in /tmp, could be anyone's.
	Root string
}

// Find returns the project of dir.
func Find(dir string) (Project, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir + "/.")
	}
	if err != nil {
		return Project{}, err
	}
	for root := dir; ; root = filepath.Dir(root) {
		if isWorktree(root) {
			return Project{dir, root}, nil
		}
		if root == "/" {
			return Project{dir, dir}, nil
		}
	}
}

// isWorktree is not fooled by an empty .git, which Codex's sandbox can leave in a writable folder.
func isWorktree(dir string) bool {
	git := filepath.Join(dir, ".git")
	info, err := os.Stat(git)
	if err == nil && info.IsDir() {
		return exists(filepath.Join(git, "HEAD"))
	}
	return err == nil && info.Size() > 0
}

// Upwards returns the folders from Dir up to Root.
func (p Project) Upwards() (dirs []string) {
	for dir := p.Dir; dir != ""; dir = filepath.Dir(dir) {
		if dirs = append(dirs, dir); dir == p.Root {
			break
		}
	}
	return dirs
}

// Manifest returns the path of the nearest manifest, or "".
func (p Project) Manifest() string {
	for _, dir := range p.Upwards() {
		for _, name := range []string{".hum.yaml", "hum.yaml"} {
			if path := filepath.Join(dir, name); exists(path) {
				return path
			}
		}
	}
	return ""
}

// StateDir returns hmm-proc's part of the state folder, which may not exist.
func StateDir() (string, error) { return state.Path("proc") }

// Ledgers returns the folder that holds every project's Ledger.
func Ledgers(stateDir string) string { return filepath.Join(stateDir, "running") }

// Ledger returns the folder in which the running processes of the project at
// root are recorded. It exists only while there are some.
func Ledger(stateDir, root string) string {
	hash := fnv.New128a()
	_, _ = hash.Write([]byte(root))
	return filepath.Join(Ledgers(stateDir), hex.EncodeToString(hash.Sum(nil)))
}

// UsesProc reports whether the project of dir has a manifest or running processes.
func UsesProc(dir string) bool {
	p, err := Find(dir)
	if err != nil {
		return false
	}
	if p.Manifest() != "" {
		return true
	}
	stateDir, err := StateDir()
	return err == nil && exists(Ledger(stateDir, p.Root))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
