package shell

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"
)

// example is a line of a file in testdata.
type example struct {
	heading, command, want string
}

func examples(t testing.TB, file string, atLeast int) []example {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	var out []example
	heading := ""
	for line := range strings.SplitSeq(string(text), "\n") {
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[' && !strings.Contains(line, " "):
			heading = strings.Trim(line, "[]")
		default:
			command, want, _ := strings.Cut(strings.ReplaceAll(line, "⏎", "\n"), " ⇒ ")
			out = append(out, example{heading, command, want})
		}
	}
	if len(out) < atLeast {
		t.Fatalf("%s has %d examples, want at least %d", file, len(out), atLeast)
	}
	return out
}

func judge(command string) Verdict { return new(Checker).Judge(command) }

func TestTriageOnlyReads(t *testing.T) {
	for _, e := range examples(t, "reads.txt", 150) {
		if v := judge(e.command); v.Class != Reads || v.Script == "" {
			t.Errorf("%q: %+v", e.command, v)
		}
	}
}

func TestRefusalsNameAPartAndAReason(t *testing.T) {
	for _, e := range examples(t, "refused.txt", 150) {
		v := judge(e.command)
		if v.Class == Reads || v.Part == "" || !strings.Contains(e.command, v.Part) ||
			!strings.HasSuffix(v.Reason, ".") || !strings.Contains(v.Reason, e.want) || v.Script != e.command {
			t.Errorf("%q: %+v, want a refusal that says %q", e.command, v, e.want)
		}
	}
}

func TestHarmIsToldFromNearMisses(t *testing.T) {
	for _, e := range examples(t, "harm.txt", 100) {
		if v := judge(e.command); v.Class.String() != e.heading || e.want != "" && v.Part != e.want {
			t.Errorf("%q: %+v, want %s %q", e.command, v, e.heading, e.want)
		}
	}
}

func TestScriptIsCanonical(t *testing.T) {
	for command, want := range map[string]string{
		"ls  \\\n -l # a":         "ls -l",
		"uptime\n\ndf":            "uptime; df",
		`grep "a b" ~/x\ y/*.log`: `grep 'a b' ~/x' 'y/*.log`,
		`echo "it's $USER" {a}`:   `echo 'it'\''s '"${USER}" '{a}'`,
		"( (ls) 2>&1)|cat":        "( ( ls ) 2>&1 ) | cat",
	} {
		if v := judge(command); v.Script != want {
			t.Errorf("%q: %+v, want the script %q", command, v, want)
		}
	}
}

func TestBlankAndControlCharactersAreRefused(t *testing.T) {
	for _, command := range []string{"", " \n", "# a", "ls\r", "ls\r\nls", "echo '\x01'", "ls\x00", "echo \xff"} {
		if v := judge(command); v.Class != Changes || v.Reason == "" {
			t.Errorf("%q: %+v", command, v)
		}
	}
}

func TestWhatCannotBeJudgedHasNoScript(t *testing.T) {
	for name, command := range map[string]string{
		"syntax":        "ls 'a",
		"inner syntax":  `sh -c "ls 'a"`,
		"length":        "echo " + strings.Repeat("a", MaxBytes),
		"statements":    strings.Repeat("ls|", MaxStatements) + "ls",
		"brackets":      strings.Repeat("(", MaxBytes),
		"substitutions": strings.Repeat(`echo ")$(`, 5000) + strings.Repeat(`)"`, 5000),
		"conditions":    strings.Repeat("if ls; then ", MaxDepth+1) + "ls" + strings.Repeat("; fi", MaxDepth+1),
		"wrappers":      strings.Repeat("nice ", 10000) + "ls",
		"scripts":       strings.Repeat("eval ", 10000) + "ls",
	} {
		start := time.Now()
		if v := judge(command); v.Class != Changes || v.Script != "" || !strings.Contains(v.Reason, "cannot be judged") {
			t.Errorf("%s: %v, %s", name, v.Class, v.Reason)
		}
		if took := time.Since(start); took > 5*time.Second {
			t.Errorf("%s took %v", name, took)
		}
	}
}

func TestExtraEntriesExtendTheList(t *testing.T) {
	c, err := NewChecker([]string{
		"mytool status", "mytool logs -f --since= <any>...", "/opt/a/report ...", "dig ...", "rm ...",
	})
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]Class{
		"mytool status":                  Reads,
		"sudo -n mytool status | head":   Reads,
		"mytool logs web --since 1h -f":  Reads,
		"/opt/a/report --anything $here": Reads,
		"dig +short localhost":           Reads,
		"mytool":                         Changes,
		"mytool stop":                    Changes,
		"mytool status --reset":          Changes,
		"mytool logs --purge":            Changes,
		"report":                         Changes,
		"rm a":                           Destructive,
	} {
		if v := c.Judge(command); v.Class != want {
			t.Errorf("%q: %+v, want %v", command, v, want)
		}
	}
	if v := judge("mytool status"); v.Class != Changes {
		t.Errorf("the entry reached another checker: %+v", v)
	}
}

func TestBadEntriesAreNamed(t *testing.T) {
	for _, entry := range []string{
		"", "-v", "A=1 ls", "if", "a; b", "a *", "a | b", "a <nothing>", "a <~(>", "a ... b", "a <any> -v", "a --", "a ()",
		"a (b)", "a -o=json", "a -o=<command>",
	} {
		if _, err := NewChecker([]string{entry}); err == nil || !strings.Contains(err.Error(), `"`+entry+`"`) {
			t.Errorf("%q: error %v", entry, err)
		}
	}
}

func TestEveryBuiltInEntryIsValid(t *testing.T) {
	files, err := fs.Glob(data, "data/reads/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	for _, file := range files {
		for _, entry := range entries(file) {
			if err := (ruleSet{}).add(entry); err != nil {
				t.Errorf("%s: %v: %v", file, entry, err)
			}
		}
	}
}

func TestParseKnowsDialects(t *testing.T) {
	for _, c := range []struct {
		command, dialect string
		ok               bool
	}{
		{"ls | wc", "sh", true},
		{"a=(1 2)", "bash", true},
		{"a=(1 2)", "sh", false},
		{"echo ${(U)a}", "zsh", true},
		{"echo ${(U)a}", "bash", false},
		{"ls |", "bash", false},
		{"ls", "fish", false},
		{strings.Repeat("(", MaxBytes), "zsh", false},
	} {
		if err := Parse(c.command, c.dialect); (err == nil) != c.ok {
			t.Errorf("%.40q in %s: %v", c.command, c.dialect, err)
		}
	}
}

// FuzzJudge holds that nothing panics, and that a script is judged as its command was.
func FuzzJudge(f *testing.F) {
	for _, file := range []string{"reads.txt", "refused.txt", "harm.txt", "oracle.txt"} {
		for _, e := range examples(f, file, 1) {
			f.Add(e.command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		Programs(command)
		Match(command, []string{command})
		AllMatch(command, []string{command})
		v := judge(command)
		if v.Class != Reads {
			if v.Reason == "" {
				t.Fatalf("no reason: %+v", v)
			}
			return
		}
		if len(command) > 500 || strings.Contains(command, "#") {
			return // quoting may take it past a limit, or put a backslash at the end of a line
		}
		if err := Parse(v.Script, "sh"); err != nil {
			t.Fatalf("%q is not sh: %v", v.Script, err)
		}
		if again := judge(v.Script); again.Class != Reads && !strings.Contains(again.Reason, "braces") {
			t.Fatalf("%q became %q: %+v", command, v.Script, again)
		}
	})
}

func BenchmarkJudge(b *testing.B) {
	for b.Loop() {
		judge("du -xh --max-depth=1 /var 2>/dev/null | sort -rh | head -20")
	}
}

func FuzzEntries(f *testing.F) {
	f.Add("zpool status -v <any>...", "zpool status -v tank")
	f.Add("tool (-a|-b) --n=<~[0-9]+> sub|other -x? <path> <command>", "tool -a --n=3 sub -xy f rm -r /")
	f.Add("rm ...", "rm -rf x")
	f.Fuzz(func(t *testing.T, entry, command string) {
		extended, err := NewChecker([]string{entry})
		if err != nil {
			return
		}
		if with, without := extended.Judge(command), judge(command); without.Class >= Destructive && with.Class != without.Class {
			t.Fatalf("the entry turns %+v into %+v", without, with)
		}
	})
}
