package tests

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"hmm/pipeline/proc"
	"hmm/tests/internal/rig"
)

// desk is a terminal with a shell that runs one line after another, and repairs nothing.
type desk struct {
	w        *rig.World
	dir      string // where it works; in the environment of all that it starts
	tty      *os.File
	shell    int
	lines    io.Writer
	statuses *os.File

	mu     sync.Mutex
	screen strings.Builder
}

func newDesk(w *rig.World, name string) *desk {
	d := &desk{w: w, dir: w.Path(name)}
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
	cmd.Dir, cmd.Env = d.dir, slices.Concat(w.Env, []string{"HMM_SESSION=", "FAKE_CODEX=" + d.dir, "DESK=" + d.dir + "/"})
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

// processes returns all that the shell has started, in whichever session, also on the host.
func (d *desk) processes() []int { return d.matching(regexp.MustCompile("")) }

// stages returns those of them that are hmm's own, Codex or ssh, and not the model's commands.
func (d *desk) stages() []int { return d.matching(regexp.MustCompile(`(^|/)(hmm|hmm-\w+|codex|ssh)$`)) }

func (d *desk) matching(program *regexp.Regexp) (pids []int) {
	listing, _ := exec.Command("ps", "axeww", "-o", "pid=", "-o", "command=").Output()
	for line := range strings.Lines(string(listing)) {
		if !strings.Contains(line, "DESK="+d.dir+"/") {
			continue
		}
		fields := strings.Fields(line)
		pid, _ := strconv.Atoi(fields[0])
		if p, ok := proc.Find(pid); ok && !p.Zombie && pid != d.shell && program.MatchString(fields[1]) {
			pids = append(pids, pid)
		}
	}
	return pids
}
