package render

import (
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hmm/pipeline/cli"
	"hmm/pipeline/event"
	"hmm/pipeline/term"
)

// render runs the command on a pipe that is written in pieces of at most size bytes.
func render(t *testing.T, log string, random *rand.Rand, size int, args ...string) (stdout, stderr string) {
	t.Helper()
	in, feed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	go func() {
		for rest := log; rest != ""; {
			n, _ := io.WriteString(feed, rest[:min(len(rest), 1+random.IntN(size))])
			rest = rest[max(n, 1):]
		}
		_ = feed.Close()
	}()
	dir := t.TempDir()
	out, _ := os.Create(dir + "/out")
	said, _ := os.Create(dir + "/err")
	defer out.Close()
	defer said.Close()
	_ = Run(context.Background(), args, cli.Streams{In: in, Out: out, Err: said})
	outText, _ := os.ReadFile(out.Name())
	saidText, _ := os.ReadFile(said.Name())
	return string(outText), string(saidText)
}

func logs(t testing.TB) (all []string) {
	t.Helper()
	files, _ := filepath.Glob("../../../../tests/testdata/logs/*.jsonl")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		all = append(all, string(text))
	}
	if len(all) == 0 {
		t.Fatal("no logs")
	}
	return all
}

func TestAnySplitOfTheInputGivesTheSameOutput(t *testing.T) {
	log := strings.Join(logs(t), "")
	for _, flag := range []string{"--verbose", "--color=always", "--json", "--final"} {
		random := rand.New(rand.NewPCG(1, 2))
		wantOut, wantErr := render(t, log, random, len(log), flag)
		for _, size := range []int{3, 50, 700, 9000} {
			if out, said := render(t, log, random, size, flag); out != wantOut || said != wantErr {
				t.Errorf("%s differs in pieces of %d", flag, size)
			}
		}
	}
}

func TestThePreviewOfALongMessageIsBoundedAndKeepsItsFence(t *testing.T) {
	var d draft
	d.add(&event.Delta{Text: "Run:\n\n```sh\n"})
	for range 5000 {
		if d.add(&event.Delta{Text: "echo 東京\n"}); len(d.tail(400)) > 820 {
			t.Fatal("the preview grows with the message")
		}
	}
	if got := d.tail(400); !strings.HasPrefix(got, "```sh\necho 東京\n") {
		t.Errorf("got %q", got)
	}
	d.add(&event.Delta{Text: "```\n" + strings.Repeat("東", 5000)})
	if got := d.tail(400); strings.Trim(got, "東") != "" {
		t.Errorf("got %q", got)
	}
}

func TestARowThatHasNotChangedIsNotDrawnAgain(t *testing.T) {
	var r region
	r.update(nil, []string{"first", "sec"}, 20, 10)
	if got := string(r.update(nil, []string{"first", "second"}, 20, 10)); got != beginFrame+"\r\x1b[1Asecond\x1b[K\n"+endFrame {
		t.Errorf("got %q", got)
	}
	if got := string(r.update([]byte("first\nsecond\nfooter\n"), nil, 20, 10)); got != beginFrame+"\x1b[Jfooter\n"+endFrame {
		t.Errorf("got %q", got)
	}
}

// Whatever a log or a rollout holds, the output is safe.
func FuzzRender(f *testing.F) {
	for _, log := range logs(f) {
		f.Add(log, false)
		f.Add(strings.ReplaceAll(log, `":"`+"/", `":"\u001b\r\u202e/`), true)
	}
	f.Fuzz(func(t *testing.T, log string, verbose bool) {
		flag := "--no-color"
		if verbose {
			flag = "--verbose"
		}
		if out, said := render(t, log, rand.New(rand.NewPCG(1, 2)), 1<<16, flag); term.Safe(out+said) != out+said {
			t.Fatalf("not safe: %q", out+said)
		}
	})
}
