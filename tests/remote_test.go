package tests

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"hmm/tests/internal/rig"
)

// remotely writes the file "prompt", whose model runs the commands on the host.
func remotely(w *rig.World, commands ...string) {
	script := ""
	for _, command := range commands {
		script += `[[call mcp__remote` + namespaceEnd(w) + `/shell {"command":` + string(gjson.AppendJSONString(nil, command)) + `}]]`
	}
	w.Write("prompt", script)
}

// namespaceEnd is what Codex 0.130 puts after the name of an MCP server.
func namespaceEnd(w *rig.World) string {
	if strings.Contains(strings.Join(w.Env, " "), "codex-"+rig.OldCodex) {
		return "__"
	}
	return ""
}

func TestAHostIsReadOnlyByDefault(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		host := w.Host("bash")
		w.Write(host.Dir+"/precious", "far away\n")
		refused := []string{"rm precious", "echo x >precious", "find . -name precious -delete", "sed -i d precious",
			"$(echo rm) precious", "sh -c 'rm precious'", "cat precious; mv precious gone", "ls | xargs rm"}
		remotely(w, append([]string{"cat precious | tr a-z A-Z", "ls nothing"}, refused...)...)
		r := w.Run(`hmm --no-instructions --host box -f prompt`).
			Prints("> box: cat precious | tr a-z A-Z\nok shell completed\n> box: ls nothing\nfail shell exited 2\n  ls: cannot access").
			Prints("> box: rm precious\nfail shell refused\n")
		r.Check(strings.Count(r.Stdout, "--write allows it") == len(refused), "each refusal to name --write")
		r.Check(w.Read(host.Dir+"/precious") == "far away\n" && remembers(w, "FAR AWAY"), "the file read, and still there")

		first := w.Model.Requests()[0]
		r.Check(strings.Contains(first.Body.Get("tools").Raw, "Run a command on the remote machine box"), "the tool to be offered")
		r.Check(strings.Contains(first.Prompt(), "remote machine box") && !strings.Contains(first.Prompt(), "keep it short"), "only the remote instructions")
		r.Check(strings.Count(host.Log(), "Accepted publickey") == 1 && !rig.Running(w.Dir+"/tmp/hmm-"), "one connection, closed")
		w.Run(`ls ../tmp`).Omits("hmm-")

		w.Run(`hmm --ssh box again`).Omits("warning").Check(remembers(w, "FAR AWAY"), "the host's thread")
		w.Run(`hmm --show`).Prints("no active thread")
		w.Run(`hmm-render ~/.codex/sessions/*/*/*/*.jsonl`).Prints("> remote: ls nothing\nfail shell exited 2\n").Prints("fail shell refused")
		w.Run(`hmm --host box --new && hmm --host box --show`).Prints("no active thread")
	})
}

func TestWriteOpensTheHostAndNotThisMachine(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		host := w.Host("bash")
		// This empties only the test's own folder, which is the home there.
		remotely(w, "touch made", "rm -rf ./*")
		r := w.Run(`hmm --host box --write -f prompt`).Prints("--danger allows it")
		r.Check(w.Exists(host.Dir+"/made"), "the change, and not the catastrophe")
		tries(w, "hmm --host box --write", nil, files("local")).Says("this machine stays read-only")
		w.Run(`hmm --host box --write "[[run ssh -S \$(echo $TMPDIR/hmm-*/s) box touch sneaked]]"`).Check(!w.Exists(host.Dir+"/sneaked"), "no way round")
		w.Run(`hmm --host box --danger -f prompt`).Omits("refused").Check(!w.Exists(host.Dir+"/made"), "--danger to allow it")
	})
}

func TestWhatWasJudgedRunsWhateverTheLoginShell(t *testing.T) {
	t.Parallel()
	for _, loginShell := range []string{"dash", "zsh", "fish"} {
		t.Run(loginShell, func(t *testing.T) {
			t.Parallel()
			w := build.Real(t, rig.NewCodex)
			host := w.Host(loginShell)
			w.Write(host.Dir+"/.zshenv", "echo chatter")
			remotely(w, `printf '%s\n' 'a\' '(touch x)' "it's"`)
			w.Run(`hmm -v --host jumped -f prompt`).Prints("ok shell completed\n  a\\\n  (touch x)\n  it's\n").Omits("chatter").
				Check(!w.Exists(host.Dir+"/x"), "no file")
		})
	}
}

func TestARemoteCommandIsBounded(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	w.Host("bash")
	sleep := fmt.Sprintf("sleep 40.%d", rand.Int32())
	remotely(w, "seq 1000000", "echo so far; "+sleep+" | cat", "tty", "yes")
	w.Write("~/.config/hmm/config.toml", "remote_timeout = '3s'\nremote_allow = ['yes']")
	w.Run(`hmm -v --host box -f prompt`).Prints("  1\n  2\n").Prints("bytes left out").Prints("  999999\n  1000000\n").Omits("500000").
		Prints("  so far\n  \n  Stopped after 3s").Prints("not a tty").Omits("refused")
	w.Eventually("the command to end", func() bool { return !rig.Running(sleep) })
	w.Try(`hmm --host box --remote-allow 'x <nonsense>' hi`).Exits(2).Says("remote_allow")

	remotely(w, "touch began; "+sleep)
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		job := w.Start(`exec hmm --host box --write --remote-timeout 1m -f prompt`)
		w.Eventually("the command", func() bool { return rig.Running(sleep) })
		_ = syscall.Kill(-job.Process.Pid, sig)
		job.Wait()
		w.Eventually("the command and ssh to end", func() bool { return !rig.Running(sleep) && !rig.Running(w.Dir+"/tmp/hmm-") })
	}
}

func TestABadHostCostsNoTokens(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	host := w.Host("bash")
	term := w.Terminal(100, 24) // where ssh could ask, if it were let
	if term.Run("hmm --host stranger hi") != 1 {
		t.Fatal(term.Screen())
	}
	term.Await("Host key verification failed")
	w.Try(`hmm --host keyless hi`).Exits(1).Says("Permission denied")
	host.Stop()
	w.Try(`hmm --host box hi`).Exits(1).Says("Connection refused")
	w.Try(`hmm --host=-oProxyCommand=x hi`).Exits(2)
	w.Try(`hmm --host 'box -v' hi`).Exits(2).Check(w.Read("fake/calls") == "", "no Codex")
}

func TestAskCoversARefusedRemoteCommand(t *testing.T) {
	onEachCodex(t, func(t *testing.T, w *rig.World, _ string) {
		host := w.Host("bash")
		remotely(w, "uptime", "touch no", "touch yes")
		term := w.Terminal(100, 40)
		term.Enter("hmm --host box --ask --remote-timeout 5s -f prompt")
		answer(term, 1, "n")
		screen := answer(term, 2, "y")
		term.Await(" total")
		if !strings.Contains(screen, "May it run this on box?") || w.Exists(host.Dir+"/no") || !w.Exists(host.Dir+"/yes") {
			t.Errorf("want only the second file:\n%s", term.Screen())
		}
	})
}
