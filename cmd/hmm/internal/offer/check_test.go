package offer

import (
	"strings"
	"testing"

	"hmm/cmd/hmm/internal/inshell"
	"hmm/pipeline/shell"
)

// The commands here are only checked, never run.
func TestCheckSeesWhatTheShellWouldRun(t *testing.T) {
	aliases := map[string]string{"ls": "ls --color=auto", "tidy": "purge -r", "purge": "rm", "please": "sudo ", "cat": "tee log"}
	for _, c := range []struct {
		shell, command string
		want           shell.Class
		blocked        bool
	}{
		{"bash", "ls -l | wc -l", shell.Reads, false},
		{"bash", "echo tidy 'rm -r x'", shell.Reads, false},
		{"bash", `\cat x`, shell.Reads, false},
		{"bash", "cat x", shell.Destructive, false},
		{"bash", "echo $(tidy x)", shell.Destructive, true},
		{"bash", "please tidy x", shell.Destructive, true},
		{"fish", "ls -l | wc -l", shell.Reads, false},
		{"fish", "echo (date)", shell.Changes, false},
		{"fish", "true; and rm -r x", shell.Destructive, true},
		{"fish", "echo a#(rm -r x)", shell.Destructive, true},
		{"fish", `echo 'a\'' ; rm -r x #'`, shell.Destructive, true},
		{"fish", "for f in *.log; rm -r $f; end", shell.Destructive, true},
		{"fish", "if not test -d x\n  tidy x\nelse; echo no; end", shell.Destructive, true},
		{"fish", "echo 'and (rm -r x)' end", shell.Reads, false},
	} {
		checker := Checker{Policy{Blocked: []string{"rm -r"}}, inshell.Shell{Name: c.shell, Path: c.shell, Aliases: aliases}, ""}
		if r := checker.Check(t.Context(), c.command); r.Class != c.want || (r.Refusal != nil) != c.blocked || r.Script == "" {
			t.Errorf("%s: %q: got %+v, want %s and blocked = %t", c.shell, c.command, r, c.want, c.blocked)
		}
	}
}

func TestWhatCannotBeJudgedNeedsYes(t *testing.T) {
	checker := Checker{Shell: inshell.Shell{Name: "fish", Path: "fish"}}
	r := checker.Check(t.Context(), "echo "+strings.Repeat("a", shell.MaxBytes))
	if !r.Dangerous() || r.Class == shell.Reads {
		t.Errorf("got class %s, dangerous = %t", r.Class, r.Dangerous())
	}
}

func FuzzSpellings(f *testing.F) {
	for _, seed := range []string{"true; and rm -r x", "echo a#(tidy x) 'b\\'' # c", "for f in *.log; please tidy $f; end", "echo $(tidy x) | cat"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		aliases := map[string]string{"tidy": "rm -r", "please": "sudo "}
		if expanded := expand(command, aliases); expanded != command && !strings.Contains(expanded, "rm -r") && !strings.Contains(expanded, "sudo ") {
			t.Fatalf("no alias is in %q", expanded)
		}
		if sh := fishAsSh(command); strings.Count(sh, "rm") < strings.Count(command, "rm") {
			t.Fatalf("a call is lost in %q", sh)
		}
	})
}
