package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hmm/tests/internal/rig"
)

func procSuite(b *bench) {
	h := b.fakeHome()
	defer h.Close()
	hmmProc := func(args ...string) command { return append(command{b.bin("hmm-proc")}, args...) }
	defer func() { _ = prepare(h, hmmProc("shutdown")).Run() }()

	timed(h, hmmProc("run", "-d", "anchor", "--", "sh", "-c", "echo $PPID; exec sleep 3600"))
	daemon := must(strconv.Atoi(string(bytes.TrimSpace(must(prepare(h, hmmProc("wait", "anchor", "-m", ".")).Output())))))
	for _, flood := range []struct{ what, script string }{
		{"of 80-byte lines", "yes " + strings.Repeat("x", 79) + " | head -c 1000000000"},
		{"of 2-byte lines", "yes | head -c 1000000000"},
		{"with no newline", "head -c 1000000000 /dev/zero"},
	} {
		supervised := shell("hmm-proc run -d flood -- sh -c '" + flood.script + "' && hmm-proc wait -t 5m flood")
		times := interleave(5, func() time.Duration { return timed(h, supervised) },
			func() time.Duration { return timed(h, shell(flood.script+" | cat >/dev/null")) })
		report(row{"A child that prints 1 GB " + flood.what, "`cat >/dev/null`", 4, 5}, times[0], times[1], highWater(daemon))
	}

	// With polling, this would take half an interval more than the bare start.
	b.compare(h, row{"`run`, then `wait` for its line", "`run`, then `status`", 0, 50},
		shell("hmm-proc run -d a -- sh -c 'echo go' && hmm-proc wait a -m go"), shell("hmm-proc run -d b -- sh -c 'echo go' && hmm-proc status"))

	manifest := []byte("version: 1\nprocesses:\n")
	for i := range 100 {
		manifest = fmt.Appendf(manifest, "  p%d: {argv: [sh, -c, 'echo go; exec sleep 3600'], ready: {match: go}}\n", i)
	}
	check(os.WriteFile(filepath.Join(h.Work, "hum.yaml"), manifest, 0o644))
	timed(h, hmmProc("up"))
	timed(h, hmmProc("remove", "anchor", "flood", "a", "b"))
	b.compare(h, row{"`hmm-proc status`, 100 processes", "an empty Go program", 10, 300}, hmmProc("status"), command{b.empty})
	times := interleave(300, func() time.Duration {
		_, ended := onTerminal(h, hmmProc("status"), "")
		return ended
	}, func() time.Duration { return timed(h, command{b.empty}) })
	report(row{"The same on a terminal", "an empty Go program", 10, 300}, times[0], times[1], 0)
	procTools(b, h)
	idle(daemon)
}

// procTools times reading through MCP, and a search of a log that is full.
func procTools(b *bench, h *rig.Home) {
	const flood = "seq -f 'GET /item/%.0f 200' 100000 >full; cat full"
	timed(h, shell(`hmm-proc run -d full -- sh -c "`+flood+`" && hmm-proc wait full`))
	search := command{b.bin("hmm-proc"), "logs", "full", "--match", "item/9+ "}
	b.compare(h, row{"`hmm-proc logs --match` on a full log", "`grep -E` on a file", 0, 100}, search, command{"grep", "-Ec", "item/9+ ", "full"})

	ctx := context.Background()
	transport := &mcp.CommandTransport{Command: prepare(h, command{b.bin("hmm-proc"), "mcp", "--project", h.Work})}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, transport, nil))
	defer session.Close()
	for _, c := range []struct {
		tool, arguments string
		typed           command
	}{{"status", `{}`, command{b.bin("hmm-proc"), "status"}}, {"logs", `{"name":"full","match":"item/9+ "}`, search}} {
		times := interleave(100, func() time.Duration {
			start := time.Now()
			if must(session.CallTool(ctx, &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})).IsError {
				check(errors.New(c.tool + " failed"))
			}
			return time.Since(start)
		}, func() time.Duration { return timed(h, c.typed) })
		report(row{what: "That `" + c.tool + "` as an MCP call", peer: "the command"}, times[0], times[1], 0)
	}
}

// highWater returns the peak memory of a process that is running. Only Linux tells.
func highWater(pid int) (peak int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &peak)
	return peak << 10
}

func idle(pid int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if threads == nil {
		fmt.Fprintln(os.Stderr, "bench: only Linux gives exact CPU times, so the idle daemon's row is left out")
		return
	}
	used := func() (total time.Duration) {
		for _, thread := range threads {
			total += time.Duration(must(strconv.ParseInt(strings.Fields(string(must(os.ReadFile(thread))))[0], 10, 64)))
		}
		return total
	}
	const span = 10 * time.Second
	time.Sleep(time.Second) // for the collector to finish
	before := used()
	time.Sleep(span)
	report(row{"CPU time of the idle daemon, 100 processes", "the clock", 0.001, 1}, used()-before, span, highWater(pid))
}
