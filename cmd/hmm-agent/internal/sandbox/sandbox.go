// Package sandbox confines a command by the operating system's own means. It
// can read everything, write only where the turn allows, and open no socket.
package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hmm/pipeline/rollout"
	"hmm/pipeline/writable"
)

// Policy is what a command may do. Without Write it may change nothing.
type Policy struct {
	Dir     string
	Write   bool
	AddDirs []string
	// Kept are folders whose content runs outside the sandbox, and so stays read-only.
	Kept []string
}

// rule sets the access below a path.
type rule struct {
	path string
	open bool
}

func (p Policy) roots() []string {
	if !p.Write {
		return nil
	}
	return slices.DeleteFunc(writable.Roots(p.Dir, p.AddDirs, true, true), missing)
}

// rules lists a folder before those in it, since a later rule wins. They are
// made once, before any command could change where a path leads.
func (p Policy) rules() (rules []rule) {
	roots := p.roots()
	kept := append([]string{rollout.Home()}, p.Kept...)
	for _, root := range roots {
		for _, name := range []string{".git", ".agents", ".codex"} {
			if path := filepath.Join(root, name); !missing(path) {
				kept = append(kept, path)
			}
		}
	}
	paths, _ := writable.Open(roots, kept...)
	// With no rule of its own, a folder above a root could be swapped for a link to anywhere.
	for _, root := range roots {
		for above := filepath.Dir(root); paths[root] && above != "/" && writable.Within(above, roots...); above = filepath.Dir(above) {
			paths[above] = true
		}
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		rules = append(rules, rule{path, paths[path]})
	}
	return rules
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// Denied reports whether a command's output reads as if the sandbox stopped it.
func (s *Sandbox) Denied(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc(s.denials, func(sign string) bool { return strings.Contains(output, sign) })
}
