package tests

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/term"

	"hmm/tests/internal/model"
	"hmm/tests/internal/rig"
)

// stressed is a way of getting an answer.
type stressed struct {
	name, hmm string
	call      string // the step that runs a command, as a format
}

// brief returns the prompt of a turn that ends by itself.
func (s stressed) brief() string {
	return "'" + fmt.Sprintf(s.call, "sleep 0.05") + " [[pace 5 5]] [[say It is done, in a few words.]]'"
}

// endless returns the arguments of a turn whose command has to be stopped.
func (s stressed) endless(d *desk) string {
	return "--danger --timeout 3s '" + fmt.Sprintf(s.call, "DESK="+d.dir+"/ sleep 600; true") + "'"
}

// stressTurn runs one turn with a random fault, and checks what it left. A signal comes within span.
func stressTurn(d *desk, source stressed, span time.Duration, random *rand.Rand) {
	modes, _ := term.GetState(int(d.tty.Fd()))
	line, fault, meanwhile := source.hmm+" "+source.brief(), "", func() {}
	switch kind := random.IntN(10); kind {
	case 0:
		line = "(trap '' XFSZ; ulimit -f 0; FAKE_CODEX= " + line + ")"
	case 1:
		if d.w.Exists("/dev/full") {
			line += " >/dev/full"
		} else {
			line += " 1</dev/null"
		}
	case 2:
		line += " | head -c 5; false"
	default:
		if kind < 5 {
			line = source.hmm + " " + source.endless(d)
		}
		signals := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}
		sig, delay, pick := signals[random.IntN(len(signals))], time.Duration(random.Float64()*float64(span)), random.Int()
		meanwhile = func() {
			time.Sleep(delay)
			if pids := d.stages(); len(pids) > 0 {
				victim := pids[pick%len(pids)]
				fault = fmt.Sprintf(" with %v after %v for %s", sig, delay, describeProcesses(victim))
				_ = syscall.Kill(victim, sig)
			}
		}
	}
	status := d.run(line, meanwhile)
	check := func(want string, ok bool) {
		if !ok {
			d.w.T.Fatalf("want %s after %s%s\nstatus: %s\nleft:\n%s\nscreen:\n%s", want, line, fault, status, describeProcesses(d.processes()...), d.shown())
		}
	}
	check("a success only with its footer", status != "0" ||
		!strings.Contains(line, "/dev/full") && rig.Poll(func() bool { return strings.Contains(d.shown(), " in / ") }))
	check("no process", rig.Poll(func() bool { return len(d.processes()) == 0 }))
	now, _ := term.GetState(int(d.tty.Fd()))
	check("the terminal as it was", *now == *modes)
}

func describeProcesses(pids ...int) (text string) {
	for _, pid := range pids {
		line, _ := exec.Command("ps", "-o", "pid=,ppid=,stat=,args=", "-p", strconv.Itoa(pid)).Output()
		text += string(line)
	}
	return text
}

// TestStress is the short form. tests/stress runs it with 1,000 turns in 50 terminals.
// They share a home folder, and take turns at each way of getting an answer.
func TestStress(t *testing.T) {
	t.Parallel()
	turns, _ := strconv.Atoi(cmp.Or(os.Getenv("HMM_STRESS_TURNS"), "100"))
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("HMM_STRESS_SEED"), "1"), 10, 64)
	shared, desks := agentWorld(build.Real(t, rig.NewCodex), "codex"), max(min(50, turns/20), 1)
	shared.Host("sh")
	const run = "[[run %s]]"
	sources := []stressed{
		{"streaming", "hmm", run},
		{"exec", "hmm --no-stream", run},
		{"agent", "hmm --provider openai", run},
		{"remote", "hmm --host box", `[[call mcp__remote/shell {"command":%q}]]`},
		{"fake", "PATH=" + build.Fake + ":$PATH hmm", run},
	}
	for n := range desks {
		source := sources[n%len(sources)]
		t.Run(fmt.Sprint(n, "-", source.name), func(t *testing.T) {
			t.Parallel()
			w := &rig.World{Home: shared.Home, T: t}
			d, random := newDesk(w, fmt.Sprint("desk", n)), rand.New(rand.NewPCG(seed, uint64(n)))
			ask := func(arguments string) time.Duration {
				t.Helper()
				begun := time.Now()
				if d.run(source.hmm+" "+arguments, func() {}) != "0" {
					t.Fatalf("%s fails:\n%s", arguments, d.shown())
				}
				return time.Since(begun)
			}
			span := ask(fmt.Sprintf("'first of %d.' %s", n, source.brief()))
			ask("--show >thread")
			for range turns / desks {
				stressTurn(d, source, span, random)
				ask("--show | cmp - thread")
			}
			ask(fmt.Sprintf("'last of %d.'", n))
			ask("/history show >log")
			if log := w.Read(d.dir + "/log"); strings.Count(log, "st of ") != 2 || strings.Count(log, fmt.Sprintf("st of %d.", n)) != 2 {
				t.Errorf("want this terminal's first and last turn, and no other's:\n%s", log)
			}
			if source.name != "fake" && !slices.ContainsFunc(w.Model.Requests(), func(r model.Request) bool {
				return strings.Contains(r.Prompt(), fmt.Sprintf("last of %d.", n)) && strings.Contains(r.Body.Raw, fmt.Sprintf("first of %d.", n))
			}) {
				t.Error("the model has lost the first turn")
			}
		})
	}
}
