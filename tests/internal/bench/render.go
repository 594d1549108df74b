package main

import (
	"io"
	"os"
	"path/filepath"

	"hmm/tests/internal/logs"
)

// renderJob is the heart of hmm-render's job, for jq and jaq.
const renderJob = `select(.item) | [.type, .item.type] as [$event, $kind] | .item
| if $event == "item.started" then select($kind == "command_execution") | "> shell: " + .command
  elif $kind == "agent_message" then .text
  elif .exit_code == 0 then "ok shell completed"
  else "fail shell exited \(.exit_code)" end`

func render(b *bench) {
	h := b.fakeHome()
	defer h.Close()
	log := func(name string, size int, write func(io.Writer, int) error) string {
		f := must(os.Create(filepath.Join(h.Work, name)))
		check(write(f, size))
		check(f.Sync()) // or the disk would be busy during the timing
		check(f.Close())
		return name
	}
	renderer := func(args ...string) command { return append(command{b.bin("hmm-render")}, args...) }
	big, small := log("100", 100e6, logs.Exec), log("10", 10e6, logs.Exec)

	for _, p := range []struct {
		name   string
		target float64
	}{{"jaq", 0.5}, {"jq", 0}} {
		if path, ok := peer(p.name); ok {
			b.compare(h, row{"`hmm-render`, 100 MB log", p.name, p.target, 9}, renderer(big), command{path, "-r", renderJob, big})
			b.compare(h, row{"`hmm-render`, 10 kB log", p.name, 0, 100}, renderer(log("tiny", 10e3, logs.Exec)), command{path, "-r", renderJob, "tiny"})
		}
	}

	// Ten times the input may take ten times as long, give or take the noise.
	grows := func(what string, large, small command) {
		b.compare(h, row{what, "a tenth of it", 12, 3}, large, small)
	}
	grows("`hmm-render`, 1 GB log", renderer(log("1000", 1e9, logs.Exec)), renderer(big))
	check(os.Remove(filepath.Join(h.Work, "1000")))
	grows("100 MB through a pipe", shell("cat 100 | hmm-render"), shell("cat 10 | hmm-render"))
	for _, flag := range []string{"--color=always", "--stats", "--json", "--code"} {
		grows("100 MB with `"+flag+"`", renderer(flag, big), renderer(flag, small))
	}
	grows("100 MB through `hmm-session`", shell("rm -rf ~/.local; hmm-session <100"), shell("rm -rf ~/.local; hmm-session <10"))
	grows("100 MB rollout", renderer(log("a", 100e6, logs.Rollout)), renderer(log("b", 10e6, logs.Rollout)))
	grows("A million tiny events", renderer(log("a", 25e6, logs.Tiny)), renderer(log("b", 2.5e6, logs.Tiny)))
	grows("One message of 50 MB", renderer(log("a", 50e6, logs.Message)), renderer(log("b", 5e6, logs.Message)))
	grows("The same with `--color=always`", renderer("--color=always", "a"), renderer("--color=always", "b"))
}
