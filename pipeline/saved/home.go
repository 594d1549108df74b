package saved

import (
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome reads a leading ~/ as a shell would, for a path that no shell has seen.
func ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}
