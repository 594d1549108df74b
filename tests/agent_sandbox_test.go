package tests

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"hmm/tests/internal/rig"
)

// breakBubblewrap puts first on PATH one that fails, as where user namespaces are forbidden.
func breakBubblewrap(w *rig.World) {
	w.Write("../broken/bwrap", "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n")
	w.Run(`chmod +x ../broken/bwrap`)
	w.Env = append(w.Env, "PATH="+w.Path("../broken")+":"+build.Bin+":"+os.Getenv("PATH"))
}

func onEachSandbox(t *testing.T, test func(t *testing.T, w *rig.World)) {
	t.Parallel()
	t.Run("first", func(t *testing.T) { test(t, sandboxedAgent(t)) })
	if runtime.GOOS == "linux" {
		t.Run("landlock", func(t *testing.T) {
			w := newAgent(t)
			breakBubblewrap(w)
			test(t, w)
		})
	}
}

func sandboxedAgent(t *testing.T) *rig.World {
	if runtime.GOOS == "linux" {
		rig.Need(t, "bwrap")
	}
	return newAgent(t)
}

func TestAgentChangesNothingByDefault(t *testing.T) {
	onEachSandbox(t, func(t *testing.T, w *rig.World) {
		w.Write("file", "content")
		before, _ := os.Stat(w.Path("file"))
		agentDoes(w, "", `cat file | tr a-z A-Z; echo quiet >/dev/null && echo nu$((1))l; chmod 777 file; touch -t 200001010000 file; `+
			`: >file; mv file moved; ln -s file link; mkdir dir; touch $TMPDIR/made ~/made made`).Says("--write would allow")
		agentSent(w, "CONTENT", "nu1l")
		after, err := os.Stat(w.Path("file"))
		if err != nil || after.Mode() != before.Mode() || after.ModTime() != before.ModTime() || after.Size() != before.Size() {
			t.Errorf("the file has changed: %v, %v", after, err)
		}
		r := w.Run(`ls . ../tmp; test ! -e ~/made`)
		r.Check(r.Stdout == ".:\nfake\nfile\n\n../tmp:\n", "no new file")
	})
}

func TestAgentReachesNoSocket(t *testing.T) {
	onEachSandbox(t, func(t *testing.T, w *rig.World) {
		rig.Need(t, "curl")
		var arrived atomic.Int32
		listen := func(network, address string) string {
			l, err := net.Listen(network, address)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = l.Close() })
			go func() {
				for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
					arrived.Add(1)
					_ = conn.Close()
				}
			}()
			return l.Addr().String()
		}
		command := "curl -s " + listen("tcp", "127.0.0.1:0") + "; curl -s --unix-socket " + listen("unix", w.Path("../s")) + " localhost"
		agentDoes(w, "", command).Check(arrived.Load() == 0, "no connection")
		agentSent(w, "Exit code: 7")
		agentDoes(w, "--write", command).Check(arrived.Load() == 0, "no connection under --write")
		agentDoes(w, "--danger", command).Check(arrived.Load() == 2, "both connections under --danger")
	})
}

func TestAgentWritesOnlyInTheWorkspace(t *testing.T) {
	w := sandboxedAgent(t)
	w.Run(`mkdir .git ../added; ln -s ../home out; touch ~/file`)
	agentDoes(w, "--write --add-dir ../added", `touch made $TMPDIR/made ../added/made; chmod 700 made; chmod 777 ~/file; touch .git/made out/made ../made`)
	w.Run(`test -x made -a -e ../tmp/made -a -e ../added/made -a ! -x ~/file -a ! -e .git/made -a ! -e ~/made -a ! -e ../made`)
	w.Run(`hmm --write '[[run touch ../added/later]]'; hmm '[[run touch later]]'; test ! -e later -a ! -e ../added/later`)

	w.Run(`mkdir -p a/b; hmm --write --add-dir a/b '[[run mv a c && mkdir a && ln -s ~ a/b]] [[run touch a/b/x]]'; test ! -e ~/x -a -e a/b/x`)

	agentPlugin(w, "hooks/hooks.json", `{"hooks":{}}`)
	agentDoes(w, "--write -C ~ --plugins ~/p", `touch made .local/state/hmm/made .codex/made p/hooks/made; mkdir -p .config/hmm/made; mv .local moved`)
	r := w.Run(`cd; find . -name made -o -name moved`)
	r.Check(r.Stdout == "./made\n", "hmm's own folders, Codex's and a plugin's untouched")
	agentDoes(w, "--danger", `touch ../made`).Check(w.Exists("../made"), "a write anywhere")
}

func TestAgentWithoutASandboxRunsNothingUnasked(t *testing.T) {
	w := newAgent(t)
	if runtime.GOOS != "linux" {
		return // the system's own sandbox cannot be taken away
	}
	breakBubblewrap(w)
	agentDoes(w, "--write --json", "touch made").Says("no sandbox works here: bwrap: no namespaces").Prints(`"status":"declined"`).Check(!w.Exists("made"), "no file")
	term := w.Terminal(100, 40)
	term.Enter(`hmm --new --write --ask '[[run touch no]] [[run touch yes]]'; echo status $?`)
	answer(term, 1, "n")
	answer(term, 2, "y")
	if screen := term.Await("status 0"); w.Exists("no") || !w.Exists("yes") {
		t.Errorf("want only what got a yes:\n%s", screen)
	}
}

func TestAgentIgnoresABubblewrapInTheWorkspace(t *testing.T) {
	w := sandboxedAgent(t)
	w.Write("bin/bwrap", "#!/bin/sh\n: >"+filepath.Join(w.Work, "ran")+"\n")
	w.Run(`chmod +x bin/bwrap; PATH=$PWD/bin:$PATH hmm '[[run echo fi$((1))ne]]'`).Check(!w.Exists("ran"), "the system's own")
	agentSent(w, "fi1ne")
}

func TestAgentAsksForOneCommandAtATime(t *testing.T) {
	w := sandboxedAgent(t)
	outside := func(command string) string {
		return `[[call sh {"command":"` + command + `","outside_sandbox":"I need it."}]]`
	}
	w.Write("~/prompt", outside("touch no")+outside("touch yes")+"[[run touch plain]]"+outside("touch stopped")+outside("touch later"))
	w.Run(`hmm -f ~/prompt; hmm --ask -f ~/prompt`).Check(!w.Exists("yes"), "nothing without a terminal")

	term := w.Terminal(100, 60)
	term.Enter("hmm --ask -f ~/prompt; echo status $?")
	answer(term, 1, "")
	answer(term, 2, "y")
	answer(term, 3, "s")
	if screen := term.Await("status 1"); !strings.Contains(screen, "  # I need it.\n  touch yes\n") || !strings.Contains(screen, "stopped at your request") {
		t.Errorf("want the reason, the command and the stop:\n%s", screen)
	}
	r := w.Run(`ls`)
	r.Check(r.Stdout == "fake\nyes\n", "only what got a yes")
}

func TestAgentLeavesNoProcessAndKeepsTheThread(t *testing.T) {
	w := agentWorld(sandboxedAgent(t), "anthropic")
	for _, c := range []struct {
		sig          syscall.Signal
		victim, mode string
	}{
		{syscall.SIGTERM, "hmm", "--write"}, {syscall.SIGINT, "hmm", "--danger"}, {syscall.SIGHUP, "hmm", "--danger"},
		{syscall.SIGKILL, "hmm", "--danger"}, {syscall.SIGKILL, "hmm-agent", "--danger"}, {syscall.SIGKILL, "hmm-agent", "--write"},
		{syscall.SIGKILL, "hmm-render", "--danger"},
	} {
		sleep := fmt.Sprintf("sleep 55.%d", rand.Int32())
		w.Run(`rm -f began`)
		w.Write("prompt", "[[run "+sleep+" & touch began; "+sleep+"; touch finished]]")
		job := w.Start(`exec hmm --new ` + c.mode + ` -f prompt`)
		w.Eventually("the command to begin", func() bool { return w.Exists("began") })
		pid := job.Process.Pid
		if c.victim != "hmm" {
			pid = stageOf(w, pid, c.victim)
		}
		_ = syscall.Kill(pid, c.sig)
		r := job.Wait()
		w.Eventually(fmt.Sprint("the command to end: ", c), func() bool { return !rig.Running(sleep) })
		r.Check(r.Status != 0 && !w.Exists("finished") && (c.victim != "hmm" || r.Signal == c.sig), fmt.Sprint("an unfinished turn: ", c))
		w.Run(`hmm again`).Omits("warning")
		agentSent(w, sleep, "tool_result")
	}
}
