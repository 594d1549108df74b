// Package complete knows the ssh hosts that a shell can offer.
package complete

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hmm/pipeline/saved"
)

// Hosts returns the names in the user's ssh config and known hosts.
func Hosts() []string {
	dir := filepath.Join(os.Getenv("HOME"), ".ssh")
	hosts := configured(dir, filepath.Join(dir, "config"), map[string]bool{})
	known, _ := os.ReadFile(filepath.Join(dir, "known_hosts"))
	for line := range strings.Lines(string(known)) {
		names, _, _ := strings.Cut(line, " ")
		hosts = append(hosts, strings.Split(names, ",")...)
	}
	// Patterns, hashed names, markers and names with a port are nothing to type.
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return host == "" || strings.ContainsAny(host, "*?!|[@#\"\r\n") })
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func configured(dir, file string, seen map[string]bool) (hosts []string) {
	if seen[file] {
		return nil
	}
	seen[file] = true
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(strings.Replace(line, "=", " ", 1)); {
		case len(words) < 2:
		case strings.EqualFold(words[0], "Host"):
			hosts = append(hosts, words[1:]...)
		case strings.EqualFold(words[0], "Include"):
			for _, pattern := range words[1:] {
				if pattern = saved.ExpandHome(pattern); !filepath.IsAbs(pattern) {
					pattern = filepath.Join(dir, pattern)
				}
				files, _ := filepath.Glob(pattern)
				for _, included := range files {
					hosts = append(hosts, configured(dir, included, seen)...)
				}
			}
		}
	}
	return hosts
}
