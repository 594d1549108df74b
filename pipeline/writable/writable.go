// Package writable says which paths --write opens, and which of those below
// them stay read-only.
package writable

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hmm/pipeline/saved"
	"hmm/pipeline/state"
)

// Roots returns the folders that a turn in dir may write in.
func Roots(dir string, added []string, slashTmp, tmpdir bool) []string {
	roots := []string{Resolve(dir)}
	for _, root := range added {
		roots = append(roots, Resolve(root))
	}
	if slashTmp {
		roots = append(roots, Resolve("/tmp"))
	}
	if dir := os.Getenv("TMPDIR"); tmpdir && filepath.IsAbs(dir) {
		roots = append(roots, Resolve(dir))
	}
	return roots
}

// Open tells for each path that needs a rule whether it is writable. The roots
// are, but for hmm's own folders and those in kept. It reports whether any of
// these lies in a root, which a plain list of roots could not express.
func Open(roots []string, kept ...string) (paths map[string]bool, exposed bool) {
	paths = map[string]bool{}
	for _, root := range roots {
		paths[root] = true
	}
	var own []string
	for _, locate := range []func() (string, error){state.Dir, state.ConfigDir} {
		if dir, err := locate(); err == nil {
			own = append(own, Resolve(dir))
		}
	}
	for _, dir := range kept {
		own = append(own, Resolve(dir))
	}
	for _, dir := range own {
		// Naming the folders above it makes each a mount point, which cannot be
		// renamed away and replaced.
		for above := filepath.Dir(dir); Within(above, roots...) && above != "/"; above = filepath.Dir(above) {
			paths[above] = true
		}
	}
	for _, dir := range own {
		for path := range paths {
			if Within(path, dir) {
				paths[path], exposed = false, true
			}
		}
		if Within(dir, roots...) {
			_ = state.MakeDir(dir) // a mount cannot guard a folder that is not there
			paths[dir], exposed = false, true
		}
	}
	return paths, exposed
}

// Within reports whether path is one of dirs, or below one.
func Within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
	})
}

// Resolve returns an absolute path with no links in the part of it that exists.
// It reads a leading ~/ as a shell would.
func Resolve(path string) string {
	path, _ = filepath.Abs(saved.ExpandHome(path))
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}
