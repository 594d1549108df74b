package command

import (
	"os"
	"strings"
	"testing"
	"time"

	"hmm/pipeline/cli"
)

func TestTheManualHasEveryVerbAndFlag(t *testing.T) {
	page, err := os.ReadFile("../../../../man/hmm-proc.1")
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range verbs {
		c, app := &call{}, &cli.App{}
		c.declareCommon(app)
		g := app.Group("For any verb")
		if v.flags != nil {
			v.flags(c, g)
		}
		wanted := []string{".It Cm " + v.name}
		for _, f := range g.Flags {
			if wanted = append(wanted, "Fl -"+f.Names[0]); f.Short != 0 {
				wanted = append(wanted, "Fl "+string(f.Short)+" , Fl -"+f.Names[0])
			}
		}
		for _, want := range wanted {
			if !strings.Contains(string(page), want) {
				t.Errorf("%s: the manual lacks %s", v.name, want)
			}
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add("-C dir logs web")
	f.Add("2001-02-03T04:05:06Z")
	f.Add("1ns")
	f.Fuzz(func(t *testing.T, line string) {
		if ago, err := parseSince(line, time.Now()); err == nil && ago <= 0 {
			t.Fatalf("--since gave %d", ago)
		}
		args := strings.Fields(line)
		if name, rest := cutVerb(args); strings.HasPrefix(name, "-") || len(rest)+min(1, len(name)) != len(args) {
			t.Fatalf("%q and %q", name, rest)
		}
	})
}
