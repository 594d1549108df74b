package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheNearestManifestUpToTheGitRootIsFound(t *testing.T) {
	for _, c := range []struct{ files, root, manifest string }{
		{"hum.yaml a/.git/HEAD", "a", ""},
		{"a/.git/HEAD a/hum.yaml", "a", "a/hum.yaml"},
		{"a/.git a/hum.yaml a/.hum.yaml", "a", "a/.hum.yaml"},
		{".git/HEAD .hum.yaml a/b/hum.yaml", "", "a/b/hum.yaml"},
		{"a/hum.yaml a/.git/not-a-repository", "a/b", ""},
	} {
		top, _ := filepath.EvalSymlinks(t.TempDir())
		t.Setenv("HMM_STATE_DIR", filepath.Join(top, "state"))
		for name := range strings.FieldsSeq(c.files + " a/b/file") {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o755)
			_ = os.WriteFile(filepath.Join(top, name), []byte("text"), 0o644)
		}
		link := filepath.Join(top, "link")
		_ = os.Symlink("a/b", link)
		p, err := Find(link)
		if err != nil || p.Root != filepath.Join(top, c.root) || strings.TrimPrefix(p.Manifest(), top+"/") != c.manifest {
			t.Errorf("%s: %+v, manifest %q, %v", c.files, p, p.Manifest(), err)
		}
		if UsesProc(link) != (c.manifest != "") || exists(filepath.Join(top, "state")) {
			t.Errorf("%s: UsesProc is wrong, or made the state folder", c.files)
		}
		_ = os.MkdirAll(Ledger(filepath.Join(top, "state/proc"), p.Root), 0o700)
		if !UsesProc(link) {
			t.Errorf("%s: running processes do not count", c.files)
		}
	}
}
