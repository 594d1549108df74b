package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"hmm/cmd/hmm-proc/internal/api"
)

const full = `version: 1
environment: {inherit: false, files: [.env]}
processes:
  db:
    argv: [postgres, -p, 05432]
    ready: {tcp: "[::1]:5432", interval: 50ms}
  api:
    argv: [é]
    cwd: not/yet
    env: {PORT: 3000, OLD: null}
    after: [db]
    restart: on-failure
    stop_grace: 0s
    tty: true
`

func load(t *testing.T, root, text string) (*Manifest, error) {
	t.Helper()
	if err := os.WriteFile(root+"/hum.yaml", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(root, root+"/hum.yaml")
}

func folder(t testing.TB) string {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	return root
}

func TestAManifestReadsTheSameHoweverItIsSaved(t *testing.T) {
	root := folder(t)
	want := []api.Spec{
		{Definition: api.Definition{
			Name: "db", Manifest: root + "/hum.yaml", Argv: []string{"postgres", "-p", "05432"}, Cwd: root, Restart: api.Never, Grace: 10 * time.Second,
			Ready: api.Check{Method: api.ByTCP, Target: "[::1]:5432", Timeout: 30 * time.Second, Interval: 50 * time.Millisecond},
		}},
		{Definition: api.Definition{
			Name: "api", Manifest: root + "/hum.yaml", Argv: []string{"é"}, Cwd: root + "/not/yet", After: []string{"db"}, Restart: api.OnFailure, TTY: true,
		}, Env: []api.Variable{{Name: "PORT", Value: "3000"}, {Name: "OLD", Unset: true}}},
	}
	crlf := strings.ReplaceAll(full, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for i, text := range []string{full, "\uFEFF" + crlf, utf16} {
		if m, err := load(t, root, text); err != nil || m.Inherit || !reflect.DeepEqual(m.Specs, want) {
			t.Errorf("form %d: %+v, %v", i, m, err)
		}
	}
}

func TestABadManifestGetsItsLineAndCause(t *testing.T) {
	root := folder(t)
	_ = os.Symlink("/", root+"/out")
	const head = "version: 1\nprocesses:\n  a:\n    argv: [x]\n"
	for _, c := range [][2]string{
		{"", ":1: the file is empty"},
		{"processes: {}", ":1: `version: 1` is missing"},
		{"version: 2", ":1: version: expected 1"},
		{"version: 1\n", ":1: `processes` is missing"},
		{head + "---\nx: 1", ":5: a second document"},
		{head + "    argv: [y]", `:5: processes.a: "argv" is already on line 4`},
		{head + "    command: y", `:5: processes.a: unknown key "command"`},
		{head + "\ttty: true", ":5: found character"},
		{head + "    cwd: \xff", ":5: a control character"},
		{head + "  b: &x {argv: [y]}", ":5: processes.b: anchors"},
		{head + "    env: {A: *secret}", ":5: anchors"},
		{head + "    env: {A: [secret]}", ":5: processes.a.env.A: expected a string"},
		{head + "    env: {A=secret: }", ":5: processes.a.env: expected NAME: value"},
		{head + "  b: {argv: npm start}", ":5: processes.b.argv: expected a list such as"},
		{head + "  b: {argv: []}", "expected a program"},
		{head + "  b: {tty: true}", ":5: processes.b: argv is missing"},
		{head + "  ../b: {argv: [y]}", `:5: "../b" is not a process name`},
		{head + "    cwd: ..", "outside the project"},
		{head + "    cwd: out/etc", "outside the project"},
		{head + "    cwd: /", "relative to the manifest"},
		{head + "    restart: always", "never or on-failure"},
		{head + "    stop_grace: 5", "a duration such as"},
		{head + "    tty: 3", "true or false"},
		{head + "    after: [b]", `:5: processes.a.after: no process is named "b"`},
		{head + "  b: {argv: [y], after: [a]}", "a has no `ready`"},
		{head + "    ready: {exit: 0}\n    after: [b]\n  b: {argv: [y], after: [a], ready: {exit: 0}}", ":7: processes.b.after: a cycle: a after b after a"},
		{head + "    ready: {}", "expected one of match"},
		{head + "    ready: {match: x, exit: 0}", "one check"},
		{head + "    ready: {match: (}", "missing closing )"},
		{head + "    ready: {match: x, interval: 1s}", "interval is only for"},
		{head + "    ready: {exit: 1}", "expected 0"},
		{head + "    ready: {http: 'http://example.com/'}", "localhost or a literal address"},
		{head + "    ready: {tcp: 'localhost:0'}", "with a port"},
		{head + "environment: {files: [" + strings.Repeat("a,", 17) + "]}", "more than 16"},
		{head + "    env: " + strings.Repeat("[", 100_000), "depth"},
		{head + strings.Repeat("#", 1<<20), "over the limit of 1 MiB"},
	} {
		_, err := load(t, root, c[0])
		if got := fmt.Sprint(err); !strings.HasPrefix(got, root+"/hum.yaml:") || !strings.Contains(got, c[1]) || strings.Contains(got, "secret") {
			t.Errorf("%.120q: got %s, want %s", c[0], got, c[1])
		}
	}
	_ = syscall.Mkfifo(root+"/fifo", 0o600)
	if _, err := Load(root, root+"/fifo"); !strings.Contains(fmt.Sprint(err), "not a regular file") {
		t.Errorf("a FIFO: %v", err)
	}
}

const dotenv = "# note\nexport A = one # note\nB='$A # \\n'\nC=\"two\nlines \\\"q\\\"\" # note\nD=\nE=a#b=c"

func TestDotenvValuesAreLiteralAndNeverQuotedInErrors(t *testing.T) {
	got, err := parseDotenv("f", dotenv)
	want := []api.Variable{{Name: "A", Value: "one"}, {Name: "B", Value: `$A # \n`}, {Name: "C", Value: "two\nlines \"q\""}, {Name: "D"}, {Name: "E", Value: "a#b=c"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
	for _, bad := range []string{"secret", "1secret=x", "A='secret", `A="x"secret`, "A=secret\x00"} {
		if _, err := parseDotenv("f", "OK=1\n"+bad); !strings.HasPrefix(fmt.Sprint(err), "f:2: ") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(full)
	f.Add("version: 1\nprocesses: {a: {argv: [x], after: [a], ready: {match: y}}}")
	root, located := folder(f), regexp.MustCompile(`/hum\.yaml:[1-9]\d*: .`)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parse(root, root+"/hum.yaml", text)
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatalf("no line and cause: %v", err)
			}
			return
		}
		for _, spec := range m.Specs {
			if inside(root, spec.Cwd) != nil || len(spec.Argv) == 0 || len(m.WithPrerequisites([]string{spec.Name})) <= len(spec.After) {
				t.Fatalf("accepted %+v", spec)
			}
		}
	})
}

func FuzzDotenv(f *testing.F) {
	f.Add(dotenv)
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := parseDotenv("f", text)
		var again strings.Builder
		for _, v := range all {
			fmt.Fprintf(&again, "%s=\"%s\"\n", v.Name, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(v.Value))
		}
		if back, err := parseDotenv("f", again.String()); err != nil || !reflect.DeepEqual(all, back) {
			t.Fatalf("%+v came back as %+v, %v", all, back, err)
		}
	})
}
