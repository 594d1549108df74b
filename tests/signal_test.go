package tests

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"hmm/pipeline/proc"
	"hmm/tests/internal/rig"
)

// stageOf returns the pid of a child of parent, by its name.
func stageOf(w *rig.World, parent int, name string) (pid int) {
	w.T.Helper()
	for line := range strings.Lines(w.Run(`ps -A -ww -o pid=,ppid=,args=`).Stdout) {
		if fields := strings.Fields(line); fields[1] == strconv.Itoa(parent) && strings.Contains(line, name) {
			pid, _ = strconv.Atoi(fields[0])
			return pid
		}
	}
	w.T.Fatalf("process %d has no child %s", parent, name)
	return 0
}

// startSleeper starts a turn, and returns once its command sleeps, with the text to find that by.
func startSleeper(w *rig.World, flags string) (job *rig.Job, sleep string) {
	sleep = fmt.Sprintf("sleep 250.%d", rand.Int32())
	w.Run(`rm -f began`)
	w.Write("prompt", "[[run touch began; "+sleep+"; touch finished]]")
	job = w.Start(`exec hmm ` + flags + ` -f prompt`)
	w.Eventually("the command to begin", func() bool { return w.Exists("began") })
	return job, sleep
}

func TestASignalStopsTheCommandAndKeepsTheThread(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		for sig, mode := range map[syscall.Signal]string{syscall.SIGTERM: "--write", syscall.SIGINT: "--danger", syscall.SIGHUP: "--danger"} {
			job, sleep := startSleeper(w, "--new "+mode)
			_ = job.Process.Signal(sig)
			r := job.Wait()
			r.Check(r.Signal == sig, "death by "+sig.String())
			r.Check(!rig.Running(sleep) && !rig.Running("--cd "+w.Work) && !w.Exists("finished"), "no process left")
			w.Run(`hmm again`).Omits("warning").Check(remembers(w, sleep), "the same thread")
		}
	})
}

func TestWhicheverProcessIsKilledTheOthersCleanUp(t *testing.T) {
	onEachCodexWay(t, func(_ *testing.T, w *rig.World, _ string) {
		for _, victim := range []string{"hmm", "hmm-codex", "hmm-session", "hmm-render", "codex"} {
			job, sleep := startSleeper(w, "--danger")
			pid := job.Process.Pid
			if victim == "codex" {
				pid = stageOf(w, stageOf(w, pid, "hmm-codex"), victim)
			} else if victim != "hmm" {
				pid = stageOf(w, pid, victim)
			}
			_ = syscall.Kill(pid, syscall.SIGKILL)
			r := job.Wait()
			r.Check(r.Status != 0 && r.Stderr != "", "a failure after killing "+victim)
			w.Eventually("the command to end after killing "+victim, func() bool { return !rig.Running(sleep) })
			r.Check(!w.Exists("finished"), "an unfinished command")
		}
	})
}

func TestADaemonOutlivesAnInterruptedTurn(t *testing.T) {
	onEachCodexWay(t, func(t *testing.T, w *rig.World, _ string) {
		// With job control, the job has a group of its own, and no parent once the subshell has ended.
		w.Write("prompt", "[[run (set -m; sleep 600 >/dev/null 2>&1 & echo $! >pid); touch began; sleep 600]]")
		job := w.Start(`exec hmm --danger -f prompt`)
		w.Eventually("the command to begin", func() bool { return w.Exists("began") })
		pid, _ := strconv.Atoi(strings.TrimSpace(w.Read("pid")))
		_ = job.Process.Signal(syscall.SIGINT)
		job.Wait()
		if daemon, found := proc.Find(pid); !found || daemon.Zombie {
			t.Fatal("the daemon was stopped")
		}
		_ = syscall.Kill(pid, syscall.SIGKILL)
	})
}

func TestASupervisedProcessOutlivesAKilledCodex(t *testing.T) {
	t.Parallel()
	w := withProc(build.Real(t, rig.NewCodex), "")
	job := w.Start(`exec hmm --danger '[[run ` + build.Bin + `/hmm-proc run kept -d -- sleep 600 && touch began; sleep 600]]'`)
	w.Eventually("the command to begin", func() bool { return w.Exists("began") })
	_ = syscall.Kill(stageOf(w, stageOf(w, job.Process.Pid, "hmm-codex"), "codex"), syscall.SIGKILL)
	job.Wait().Exits(137).Says("Codex died of SIGKILL")
	w.Run(`hmm-proc status kept`).Prints("running")
}

func TestCodexStopsWhenNobodyWaitsForIt(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]struct {
		status int
		says   string
	}{
		`hmm hi | head -1`: {141, ""},
		`hmm-codex hi | hmm-session | hmm-render | head -1`: {141, ""},
		`hmm hi >/dev/full`:   {1, "hmm-render: cannot write the output: no space left on device\n"},
		`hmm --timeout 2s hi`: {124, "hmm: timed out after 2s; --timeout sets the limit\n"},
		`hmm-codex --timeout 2 hi | hmm-render; exit ${PIPESTATUS[0]}`: {124, "error: timed out after 2s; --timeout sets the limit\n"},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			w := build.Faked(t)
			if strings.Contains(script, "/dev/full") && !w.Exists("/dev/full") {
				return // as on macOS
			}
			w.Write("fake/hang", "")
			w.Write("fake/stdout", `{"type":"item.completed","item":{"id":"0","type":"agent_message","text":"one"}}`+"\n")
			r := w.Try(script).Exits(want.status)
			r.Check(r.Stderr == want.says, "stderr to be "+strconv.Quote(want.says))
			pid, _ := strconv.Atoi(w.Read("fake/pid"))
			left, found := proc.Find(pid)
			r.Check(!found || left.Zombie, "Codex to be gone")
		})
	}
}

func TestAWaitingCallSaysSoAndHonoursTheTimeout(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Write("fake/hang", "")
	w.Write("fake/stdout", "")
	first := w.Start(`exec hmm first`)
	w.Eventually("the first call", func() bool { return w.Exists("fake/pid") })
	w.Try(`hmm --timeout 300ms second`).Exits(124).Says("waiting for another call")
	_ = first.Process.Signal(syscall.SIGQUIT)
	first.Wait().Exits(131).Omits("goroutine")
}

func TestASilentStdinIsWaitedForInTheOpen(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	w.Run(`{ until grep -q -e -n err; do sleep 0.05; done; echo late; } 2>/dev/null | hmm hi 2>err`).
		Check(strings.Contains(w.Read("err"), "waiting for stdin") && strings.Contains(w.Read("fake/stdin"), "late"), "a note, and the data")
}

func TestEventsArriveBeforeTheTurnEnds(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	line := `{"type":"thread.started", "thread_id":"t-1"}` + "\n"
	w.Write("fake/hang", "")
	w.Write("fake/stdout", line)
	job := w.Start(`exec hmm --json hi >out`)
	w.Eventually("the first line", func() bool { return w.Read("out") == line })
	w.Run(`hmm --show`).Prints("t-1\n")
	_ = job.Process.Signal(syscall.SIGTERM)
	job.Wait()

	w.Write("log", "")
	job = w.Start(`tail -f log | hmm-render >shown`)
	w.Run(`echo '{"type":"item.completed","item":{"id":"0","type":"agent_message","text":"live"}}' >>log`)
	w.Eventually("the appended line", func() bool { return w.Read("shown") == "live\n" })
	_ = syscall.Kill(-job.Process.Pid, syscall.SIGTERM)
	job.Wait()
}
