package shell

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// In each real shell, a script must print what its command prints and leave
// the folder as it was.
func TestRealShellsAgreeAndChangeNothing(t *testing.T) {
	shells := [][]string{{"sh"}, {"bash", "--posix"}, {"bash"}}
	for _, shell := range [][]string{{"dash"}, {"busybox", "ash"}} {
		if _, err := exec.LookPath(shell[0]); err == nil {
			shells = append(shells, shell)
		}
	}
	dir := folder(t)
	before := snapshot(t, dir)
	for _, e := range examples(t, "oracle.txt", 40) {
		v := judge(e.command)
		if v.Class != Reads {
			t.Errorf("%q: %+v", e.command, v)
			continue
		}
		for _, shell := range shells {
			want, got := run(t, dir, shell, e.command), run(t, dir, shell, v.Script)
			if got != want || got == "" {
				t.Errorf("%v: %q printed %q, but %q printed %q", shell, e.command, want, v.Script, got)
			}
			if after := snapshot(t, dir); after != before {
				t.Fatalf("%v: %q changed the folder from\n%s\nto\n%s", shell, e.command, before, after)
			}
		}
	}
}

// folder holds names that would be obeyed if a glob let them through as options.
func folder(t *testing.T) string {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.txt", "b c.txt", "it's", ".hidden", "sub/d.txt", "-delete", "-ox.txt", "-i.txt"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("b 2\na 1\na 1\n c 3\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func run(t *testing.T, dir string, shell []string, script string) string {
	cmd := exec.CommandContext(t.Context(), shell[0], shell[1:]...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(script+"\n")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v: %q: %v: %s", shell, script, err, out)
	}
	return string(out)
}

func snapshot(t *testing.T, dir string) string {
	var b strings.Builder
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		if !entry.IsDir() {
			content, err = os.ReadFile(name)
		}
		fmt.Fprintf(&b, "%s %v %v %q\n", name, info.Mode(), info.ModTime(), content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return b.String()
}
