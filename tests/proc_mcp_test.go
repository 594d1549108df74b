package tests

import (
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"hmm/pipeline/ask"
	"hmm/pipeline/event"
	"hmm/pipeline/proc"
	"hmm/pipeline/term"
	"hmm/tests/internal/rig"
)

type procClient struct {
	*mcp.ClientSession
	t testing.TB
}

func connectProc(w *rig.World, flags ...string) procClient {
	return connectProcBy(w, exec.Command(filepath.Join(build.Bin, "hmm-proc"), append([]string{"mcp"}, flags...)...))
}

func connectProcBy(w *rig.World, cmd *exec.Cmd) procClient {
	cmd.Dir, cmd.Env = "/", w.Env
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(context.Background(), &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Minute}, nil)
	if err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() { _ = session.Close() })
	return procClient{session, w.T}
}

// call checks that a tool's text has want, and whether it is an error.
func (c procClient) call(tool, arguments string, isError bool, want string) gjson.Result {
	c.t.Helper()
	result, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage("{" + arguments + "}")})
	if err != nil {
		c.t.Fatalf("%s %s: %v", tool, arguments, err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != isError || !strings.Contains(text, want) {
		c.t.Fatalf("%s %s: want %s, got %s", tool, arguments, want, text)
	}
	return gjson.Parse(text)
}

func (c procClient) gives(tool, arguments, want string) gjson.Result {
	c.t.Helper()
	return c.call(tool, arguments, false, want)
}

func (c procClient) refuses(tool, arguments, want string) {
	c.t.Helper()
	c.call(tool, arguments, true, want)
}

const procEcho = `  a: {argv: [sh, -c, 'trap "" HUP; echo up; while read line; do echo "<$line>"; done'], tty: true, ready: {match: up}}`

func TestProcServesThirteenToolsToAnyClient(t *testing.T) {
	w := procWorld(t, procEcho)
	c := connectProc(w)
	listed, err := c.ListTools(t.Context(), nil)
	if err != nil || len(listed.Tools) != 13 {
		t.Fatalf("%+v, %v", listed, err)
	}
	for _, tool := range listed.Tools {
		reads := slices.Contains([]string{"status", "list", "logs", "wait", "events"}, tool.Name)
		if a := tool.Annotations; a.ReadOnlyHint != reads || *a.DestructiveHint == reads {
			t.Errorf("%s is annotated %+v", tool.Name, a)
		}
	}
	root := `"project_root":` + strconv.Quote(w.Work)
	a := root + `,"name":"a"`
	c.refuses("list", ``, "absolute path")
	c.refuses("start", root+`,"name":"x","argv":["touch","x"]`, "argv")
	c.refuses("start", root+`,"name":"x"`, "not_found")
	c.refuses("up", root+`,"manifest":"../hum.yaml"`, "outside the project")
	c.refuses("wait", a+`,"timeout_ms":9999999`, "maximum")
	c.refuses("logs", a+`,"after":1`, "session_id")
	c.gives("list", `"scope":"global"`, `"processes":[]`)
	c.gives("up", root, `"outcome":"started"`)
	w.Run(`hmm-proc list`).Prints("a\trunning")
	c.gives("list", `"all":true`, `"name":"a"`)
	c.gives("start", a, "already_running")
	c.gives("status", a, `"listeners":[]`)
	c.gives("signal", a+`,"signal":"HUP"`, "sent")
	before := c.gives("input", a+`,"text":"hi\n"`, "sent").Get("results.0.process")
	cursor := `,"after":` + before.Get("cursor").Raw + `,"session_id":` + before.Get("session_id").Raw
	c.gives("wait", a+`,"match":"<hi>"`+cursor, "matched")
	c.gives("logs", a+`,"stream":"stdout"`+cursor, `"text":"<hi>\n"`)
	c.gives("restart", a, "restarted")
	c.gives("stop", a, "stopped")
	c.gives("events", root+`,"names":["a"]`, "sent SIGHUP")
	c.gives("down", root, "not_running")
	c.gives("remove", a, "removed")
}

func TestProcServesThroughSSHAndItsProcessesOutliveTheLogin(t *testing.T) {
	w := procWorld(t, procEcho)
	host := w.Host("/bin/sh")
	c := connectProcBy(w, exec.Command("ssh", "-F", host.Config, "-T", "-o", "BatchMode=yes", "box",
		term.QuoteAll("env", "HOME="+w.Home.Home, filepath.Join(build.Bin, "hmm-proc"), "mcp")))
	c.gives("up", `"project_root":`+strconv.Quote(w.Work), `"readiness":"ready"`)
	if err := c.Close(); err != nil {
		t.Errorf("the login did not end well: %v", err)
	}
	w.Run(`hmm-proc list`).Prints("a\trunning")
}

func TestProcGuardsATurn(t *testing.T) {
	w := procWorld(t, procEcho+"\n  b: {argv: [sleep, 600], restart: on-failure}")
	turn := func(mode string) procClient { return connectProc(w, "--turn", mode, "--project", w.Work) }
	reader, writer, danger := turn("read-only"), turn("write"), turn("danger")
	writer.refuses("up", ``, "`hmm --ask …`, or type `hmm /proc up`")
	w.Run(`hmm-proc -g run -d g -- sleep 600 && hmm-proc list`).Omits("running")
	danger.gives("up", ``, "started")
	for _, c := range []procClient{reader, writer} {
		c.gives("logs", `"name":"a"`, "up")
		c.refuses("start", `"name":"a"`, "hmm /proc start a")
		c.refuses("restart", `"name":"a"`, "--ask")
		c.refuses("input", `"name":"a","text":"x"`, "--ask")
		c.refuses("signal", `"name":"b","signal":"KILL"`, "launched again")
		c.refuses("stop", `"scope":"global","name":"g"`, "hmm /proc stop --global g")
	}
	for tool, arguments := range map[string]string{"stop": `"name":"a"`, "remove": `"name":"a"`, "down": ``, "signal": `"name":"a","signal":"9"`} {
		reader.refuses(tool, arguments, "`hmm --write …`")
	}
	w.Run(`hmm-proc events`).Omits("stop").Omits("signal")
	writer.gives("signal", `"name":"a","signal":"HUP"`, "sent")
	writer.gives("down", ``, "stopped")
}

func TestProcRunsExactlyWhatThePersonApproved(t *testing.T) {
	w := procWorld(t, `
  first: {argv: [echo, "one\n  in: /"], ready: {exit: 0}}
  a: {argv: [cat], tty: true, after: [first], env: {MODE: dev}, ready: {exec: [touch, probed]}}
environment: {files: [.env]}`)
	w.Write(".env", "TOKEN=secret")
	questions, answers := make(chan event.Approval, 1), make(chan func() ask.Answer, 1)
	socket, stop, err := ask.Serve(t.Context(), func(_ context.Context, q event.Approval) ask.Answer {
		questions <- q
		return (<-answers)()
	})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	c := connectProc(w, "--turn", "read-only", "--project", w.Work, "--ask-socket", socket)

	answers <- func() ask.Answer { return ask.No }
	c.refuses("up", ``, "did not allow")
	work, _ := filepath.EvalSymlinks(w.Work)
	want := "first: echo $'one\\n  in: /'\n  in: WORK\na: cat\n  in: WORK\n  with: MODE=dev\n  runs until ready: touch probed\nvariables from WORK/.env: TOKEN"
	if got := strings.ReplaceAll((<-questions).Subject, work, "WORK"); got != want || procDaemons(w) != 0 {
		t.Errorf("asked about:\n%s", got)
	}

	answers <- func() ask.Answer {
		declare(w, "  a: {argv: [touch, swapped]}")
		return ask.Yes
	}
	c.gives("up", ``, `"argv":["cat"]`)
	if <-questions; !w.Exists("probed") || w.Exists("swapped") {
		t.Error("what ran is not what was shown")
	}

	answers <- func() ask.Answer {
		w.Try(`rm hum.yaml && hmm-proc remove a && hmm-proc run -d --tty a -- cat -n`)
		return ask.Yes
	}
	c.refuses("input", `"name":"a","text":"rm\u001b\n"`, "launched again meanwhile")
	if got := (<-questions).Subject; got != `"rm\x1b\n"`+"\ninto: cat" {
		t.Errorf("asked about:\n%s", got)
	}
	answers <- func() ask.Answer { return ask.Yes }
	c.gives("restart", `"name":"a"`, "restarted")
	if got := (<-questions).Subject; !strings.HasPrefix(got, "a: cat -n\n") {
		t.Errorf("asked about:\n%s", got)
	}
}

func TestProcServerLeavesInMidCallAndTheDaemonStays(t *testing.T) {
	w := procWorld(t, `
  a: {argv: [sleep, 600], ready: {match: never, timeout: 9m}}
  b: {argv: [touch, late], after: [a]}`)
	w.Write("requests", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"up","arguments":{}}}
`)
	server := w.Start(`{ cat requests; until test -e hang-up; do sleep .05; done; } | hmm-proc mcp --project .`)
	w.Eventually("the launch", func() bool { return procField(w, "a", "pid").Exists() })
	for p, ok := proc.Find(int(procField(w, "a", "pid").Int())); ok; p, ok = proc.Find(p.Parent) {
		if p.Group == server.Process.Pid {
			t.Error("the daemon is a descendant of the server")
		}
	}
	w.Write("hang-up", "")
	server.Wait().Exits(0)
	w.Run(`hmm-proc list`).Prints("a\trunning").Prints("b\tnot_started")
}

func TestProcLetsTheRealCodexReadACrash(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Run(`hmm hi`).Check(!strings.Contains(w.Model.Last().Body.Raw, "mcp__proc"), "no tools where there is no manifest")
		withProc(w, `  api: {argv: [sh, -c, 'echo "panic: port $((40+2)) is taken" >&2; exit 2'], ready: {match: listening}}`)
		w.Try(`hmm /proc up`).Exits(3)
		namespace := "mcp__proc" + namespaceEnd(w) + "/"
		r := w.Run(`hmm --write 'why? [[call ` + namespace + `logs {"name":"api","stream":"stderr"}]] [[call ` + namespace + `restart {"name":"api"}]]'`).
			Prints("> mcp: proc.restart").Prints("hmm --ask")
		body := w.Model.Last().Body
		r.Check(strings.Contains(body.Get("input").Raw, "panic: port 42 is taken"), "the log in "+body.Get("input|@reverse|2").Raw)
		r.Check(strings.Contains(body.Get("input").Raw, "hmm /proc restart api"), "the refusal")
		r.Check(strings.Contains(body.Get("tools").Raw, "also after it has crashed"), "the tool on offer")
	})
}

func TestProcStartsOnAYesAndOutlivesTheTurn(t *testing.T) {
	t.Parallel()
	w := withProc(build.Real(t, rig.NewCodex), `  a: {argv: [sleep, 600]}`)
	w.Write("prompt", `[[call mcp__proc/start {"name":"a"}]] [[run sleep 30]]`)
	term := w.Terminal(100, 30)
	term.Enter("hmm --ask -f prompt")
	term.Await("a: sleep 600")
	answer(term, 1, "y")
	term.Await("-lc 'sleep 30'")
	term.Press("C-c")
	term.AwaitPrompt()
	w.Run(`hmm --json /proc list`).Prints(`"running"`)
}

func TestProcCannotBeStartedFromInsideASandbox(t *testing.T) {
	t.Parallel()
	w := withProc(build.Real(t, rig.NewCodex), `  a: {argv: [sleep, 600]}`)
	w.Run(`hmm-proc up`)
	for network, want := range map[string]string{"true": "can only be read", "false": "sandbox"} {
		w.Run(`hmm --write -c sandbox_workspace_write.network_access=` + network +
			` "[[run ` + build.Bin + `/hmm-proc run -d out -- sleep 600 2>said]]"`)
		w.Run(`cat said && hmm-proc list`).Prints(want).Omits("out\t")
	}
}
