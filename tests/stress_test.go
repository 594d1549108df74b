package tests

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"hmm/pipeline/proc"
	"hmm/tests/internal/rig"
)

// desk is a terminal with a shell that runs one line after another, and repairs nothing.
type desk struct {
	w        *rig.World
	fake     string // the folder of its fake Codex
	tty      *os.File
	shell    int
	lines    io.Writer
	statuses *os.File

	mu     sync.Mutex
	screen strings.Builder
}

func newDesk(w *rig.World, name string) *desk {
	d := &desk{w: w, fake: w.Path(name)}
	w.Write(name+"/slow", "")
	master, tty, err := pty.Open()
	theirLines, lines, _ := os.Pipe()
	statuses, theirStatuses, _ := os.Pipe()
	if err != nil {
		w.T.Fatal(err)
	}
	_ = pty.Setsize(tty, &pty.Winsize{Rows: 24, Cols: 80})
	// The trap keeps the shell going when a command dies of SIGINT.
	cmd := exec.Command("sh", "-c", `trap : INT; while read -r line <&3; do eval "$line" 3<&- 4>&-; echo $? >&4; done`)
	cmd.Dir, cmd.Env = d.fake, slices.Concat(w.Env, []string{"HMM_SESSION=", "FAKE_CODEX=" + d.fake})
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = tty, tty, tty, []*os.File{theirLines, theirStatuses}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		w.T.Fatal(err)
	}
	d.tty, d.shell, d.lines, d.statuses = tty, cmd.Process.Pid, lines, statuses
	go func() { _, _ = io.Copy(d, master) }()
	w.T.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		for _, f := range []*os.File{master, tty, theirLines, lines, statuses, theirStatuses} {
			_ = f.Close()
		}
	})
	return d
}

func (d *desk) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.screen.Write(p)
}

func (d *desk) shown() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.screen.String()
}

// run runs a line, calls meanwhile, and returns the status.
func (d *desk) run(line string, meanwhile func()) string {
	d.mu.Lock()
	d.screen.Reset()
	d.mu.Unlock()
	_, _ = fmt.Fprintln(d.lines, line)
	meanwhile()
	_ = d.statuses.SetReadDeadline(time.Now().Add(time.Minute))
	status, err := bufio.NewReader(d.statuses).ReadString('\n')
	if err != nil {
		d.w.T.Fatalf("%s hangs:\n%s", line, d.shown())
	}
	return strings.TrimSpace(status)
}

// processes returns what runs in the terminal but its shell, and its Codex.
func (d *desk) processes() (pids []int) {
	listing, _ := exec.Command("ps", "-t", strings.TrimPrefix(d.tty.Name(), "/dev/"), "-o", "pid=").Output()
	for field := range strings.FieldsSeq(string(listing) + " " + d.w.Read(d.fake+"/pid")) {
		pid, _ := strconv.Atoi(field)
		if p, ok := proc.Find(pid); ok && !p.Zombie && pid != d.shell {
			pids = append(pids, pid)
		}
	}
	return pids
}

// turn runs one turn with a random fault, and checks what it left.
func (d *desk) turn(random *rand.Rand) {
	modes, _ := term.GetState(int(d.tty.Fd()))
	_ = os.Remove(d.fake + "/pid")
	line, fault, meanwhile := "hmm hi", "", func() {}
	switch signals := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}; random.IntN(10) {
	case 0:
		line = "(trap '' XFSZ; ulimit -f 0; FAKE_CODEX= hmm hi)"
	case 1:
		line = "hmm hi 1</dev/null"
		if d.w.Exists("/dev/full") {
			line = "hmm hi >/dev/full"
		}
	case 2:
		line = "hmm hi | head -c 5; false"
	default:
		sig, delay, pick := signals[random.IntN(len(signals))], time.Duration(random.IntN(120))*time.Millisecond, random.Int()
		fault = fmt.Sprintf(" with %v after %v", sig, delay)
		meanwhile = func() {
			time.Sleep(delay)
			if pids := d.processes(); len(pids) > 0 {
				_ = syscall.Kill(pids[pick%len(pids)], sig)
			}
		}
	}
	what := line + fault
	if d.run(line, meanwhile) == "0" {
		d.w.Eventually("the answer of a success, "+what, func() bool { return strings.Contains(d.shown(), " total") || strings.Contains(d.shown(), " thread") })
	}
	d.w.Eventually("no process after "+what, func() bool { return len(d.processes()) == 0 })
	if now, _ := term.GetState(int(d.tty.Fd())); *now != *modes {
		d.w.T.Fatalf("the terminal has changed after %s:\n%s", what, d.shown())
	}
}

// TestStress is the short form. tests/stress runs it with 1,000 turns in 50 terminals.
func TestStress(t *testing.T) {
	t.Parallel()
	turns, _ := strconv.Atoi(cmp.Or(os.Getenv("HMM_STRESS_TURNS"), "80"))
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("HMM_STRESS_SEED"), "1"), 10, 64)
	shared, desks := build.Faked(t), max(min(50, turns/20), 1)
	for n := range desks {
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			t.Parallel()
			w := &rig.World{Home: shared.Home, T: t}
			d, random := newDesk(w, fmt.Sprint("desk", n)), rand.New(rand.NewPCG(seed, uint64(n)))
			ask := func(line string) {
				t.Helper()
				if d.run(line, func() {}) != "0" {
					t.Fatalf("%s fails:\n%s", line, d.shown())
				}
			}
			ask(fmt.Sprintf("hmm 'first of %d.' && hmm --show >thread", n))
			for range turns / desks {
				d.turn(random)
				ask("hmm --show | cmp - thread")
			}
			ask(fmt.Sprintf("hmm 'last of %d.' && hmm /history show >log", n))
			if log := w.Read(d.fake + "/log"); strings.Count(log, " of ") != 2 || strings.Count(log, fmt.Sprintf(" of %d.", n)) != 2 {
				t.Errorf("want this terminal's first and last turn, and no other's:\n%s", log)
			}
		})
	}
}
