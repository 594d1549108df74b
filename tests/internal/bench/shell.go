package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/creack/pty"

	"hmm/tests/internal/rig"
)

// interactive is a shell with no rc file, and the lines that it is timed with.
type interactive struct {
	start            command
	setup, load, fzf string
}

// mark is in each prompt, and in nothing that is typed.
const mark = "<ready>"

func integration(b *bench) {
	h := b.fakeHome()
	defer h.Close()
	// Otherwise fish starts a job that reads every man page.
	check(os.MkdirAll(filepath.Join(h.Home, ".local/share/fish/generated_completions"), 0o700))
	empty := command{b.empty}
	b.compare(h, row{"`hmm --init bash` alone", floor, 0, 400}, command{b.bin("hmm"), "--init", "bash"}, empty)

	for _, sh := range []interactive{
		{command{"bash", "--norc"}, `PS1='<rea''dy>'`, `eval "$(hmm --init bash)"`, `eval "$(fzf --bash)"`},
		{command{"zsh", "-f"}, `PS1='<rea''dy>'`, `eval "$(hmm --init zsh)"`, `eval "$(fzf --zsh)"`},
		{command{"fish", "--private"}, `function fish_prompt; echo -n '<rea''dy>'; end`, `hmm --init fish | source`, `fzf --fish | source`},
	} {
		name := sh.start[0]
		if _, ok := peer(name); !ok {
			continue
		}
		// Each is the first of its kind in a new shell, up to the next prompt.
		first := func(line string) func() time.Duration {
			return func() time.Duration {
				s := sh.open(h)
				defer s.close()
				return s.enter(line)
			}
		}
		times := interleave(60, first(sh.load), first(b.empty))
		report(row{what: "Loading the integration in " + name, peer: floor + ", run by " + name, target: 4}, times[0], times[1], 0)
		if _, ok := peer("fzf"); ok {
			times = interleave(60, first(sh.load), first(sh.fzf))
			report(row{what: "The same", peer: "loading fzf's"}, times[0], times[1], 0)
		}

		with, without := sh.open(h), sh.open(h)
		with.enter(sh.load)
		times = interleave(200, func() time.Duration { return with.enter(b.empty) }, func() time.Duration { return without.enter(b.empty) })
		report(row{what: "An empty program in " + name + ", from Enter to prompt", peer: "no integration"}, times[0], times[1], 0)
		with.close()
		without.close()
	}
}

// session is a shell that waits at its prompt.
type session struct {
	tty   *os.File
	close func()
}

func (sh interactive) open(h *rig.Home) session {
	cmd := prepare(h, sh.start)
	tty := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200}))
	s := session{tty, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = tty.Close()
	}}
	must(io.WriteString(tty, sh.setup+"\r"))
	s.await(mark)
	return s
}

// enter types a line, and returns the time from Enter to the next prompt.
func (s session) enter(line string) time.Duration {
	must(io.WriteString(s.tty, line))
	time.Sleep(20 * time.Millisecond) // for the shell to draw it
	start := time.Now()
	must(io.WriteString(s.tty, "\r"))
	s.await("\n", mark)
	return time.Since(start)
}

// await reads until the texts have come, in order.
func (s session) await(texts ...string) {
	var seen []byte
	buffer := make([]byte, 4096)
	for len(texts) > 0 {
		if _, rest, ok := bytes.Cut(seen, []byte(texts[0])); ok {
			seen, texts = rest, texts[1:]
		} else {
			seen = append(seen, buffer[:must(s.tty.Read(buffer))]...)
		}
	}
}
