package failure

import (
	"strings"
	"testing"
)

func TestOnlyTheCommandsOwnOutputIsTaken(t *testing.T) {
	for _, c := range []struct {
		name, screen, ran, want string
		found                   bool
	}{
		{"an error that ends in the command", "% cat key\nsecret\n% gti\nzsh: command not found: gti\n% hmm --fix\n", "gti", "zsh: command not found: gti", true},
		{"the last of two runs", "$ make\nold\n$ make\nnew\n$ hmm --fix\n", "make", "new", true},
		{"a prompt that changes", "10:01 ❯ make      main\nboom\n10:02 [2] ❯ hmm --fix   main\n", "make", "boom", true},
		{"output that looks like a prompt", "$ yarn b\n$ tsc\nboom\n$ # why\nanswer\n$ hmm --fix\n", "yarn b", "$ tsc\nboom", true},
		{"several lines", "$ if x\n> then y; fi\nboom\n$ hmm --fix\n", "if x\nthen y; fi", "boom", true},
		{"a cleared screen", "secret\n$ hmm --fix\n", "make", "", false},
		{"another terminal's pane", "$ make\nsecret\n$ code .\n", "make", "", false},
	} {
		if got, found := between(c.screen, c.ran, "hmm --fix"); got != c.want || found != c.found {
			t.Errorf("%s: got %q, %t", c.name, got, found)
		}
	}
}

func TestALongOutputKeepsItsEnd(t *testing.T) {
	got := Tail(strings.Repeat("noise\n", 100_000) + "the error\n")
	if strings.Count(got, "\n") != maxLines-1 || !strings.HasSuffix(got, "noise\nthe error") {
		t.Errorf("got %q", got)
	}
}

func FuzzPane(f *testing.F) {
	f.Add("% cat key\nsecret\n% gti\nzsh: command not found: gti\n% hmm --fix\n", "gti", "hmm --fix")
	f.Add("❯ make || hmm --fix\nboom\n", "make || hmm --fix", "make || hmm --fix")
	f.Fuzz(func(t *testing.T, screen, ran, current string) {
		if command, ok := Before(current); ok && !strings.Contains(current, command) {
			t.Fatalf("%q is not in the line", command)
		}
		if output, found := between(screen, ran, current); len(output) > min(len(screen), maxBytes) || !found && output != "" {
			t.Fatalf("got %q, %t", output, found)
		}
	})
}
