package cli

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

type sample struct {
	Danger, Quiet bool
	Model         string
	Images        []string
	Timeout       time.Duration
}

func parse(args []string) (s sample, operands []string, forwarded Argv, err error) {
	app := App{Name: "test", Prompt: true}
	g := app.Group("Flags")
	g.Bool(&s.Danger, "--danger", "")
	g.Bool(&s.Quiet, "-q --quiet --hush", "")
	g.String(&s.Model, "-m --model MODEL", "")
	g.Strings(&s.Images, "-i --image FILE", "")
	g.Duration(&s.Timeout, "--timeout TIME", "")
	operands, err = app.Parse(args, io.Discard)
	return s, operands, Forward(g), err
}

func TestEverySpellingOfAFlagIsRead(t *testing.T) {
	got, operands, _, err := parse([]string{"--hush", "-ma", "-qm=b c", "-i", "-", "--image=", "-i", "@x", "--timeout", "1.5", "why", "--danger"})
	want := sample{Quiet: true, Model: "b c", Images: []string{"-", "", "@x"}, Timeout: 1500 * time.Millisecond}
	if err != nil || !reflect.DeepEqual(got, want) || !slices.Equal(operands, []string{"why", "--danger"}) {
		t.Errorf("got %+v and %q, %v", got, operands, err)
	}
}

// Only the flag itself turns danger on, and a child reads what its parent read.
func FuzzParse(f *testing.F) {
	f.Add("-qm|x|--danger=false|@notes")
	f.Add("--image|--x|a b|--quiet")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, "|")
		parent, _, forwarded, err := parse(args)
		if err != nil {
			return
		}
		if parent.Danger && !slices.Contains(args, "--danger") {
			t.Fatalf("%q turned danger on", args)
		}
		if child, operands, _, err := parse(forwarded.Args); err != nil || operands != nil || !reflect.DeepEqual(child, parent) {
			t.Fatalf("%q went on as %q, which gives %+v, %v", args, forwarded.Args, child, err)
		}
	})
}
