package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Terminal is a shell in a tmux server of its own.
type Terminal struct {
	w      *World
	socket string
	runs   int
}

// Terminal opens an interactive bash, or the given command. Like a real
// terminal, it has a thread of its own.
func (w *World) Terminal(columns, rows int, command ...string) *Terminal {
	w.T.Helper()
	Need(w.T, "tmux")
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	if err != nil {
		w.T.Fatal(err)
	}
	t := &Terminal{w: w, socket: filepath.Join(dir, "s")}
	plain := len(command) == 0
	if plain {
		command = []string{"env", "PS1=$ ", "bash", "--norc", "--noprofile"}
	}
	t.Tmux(append([]string{"new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "env", "-u", "HMM_SESSION"}, command...)...)
	w.T.Cleanup(func() {
		_ = exec.Command("tmux", "-S", t.socket, "kill-server").Run()
		_ = os.RemoveAll(dir)
	})
	if plain {
		t.Await("$")
	}
	return t
}

// Tmux runs a tmux command on this terminal's server.
func (t *Terminal) Tmux(args ...string) string {
	t.w.T.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-f", "/dev/null", "-S", t.socket}, args...)...)
	cmd.Dir, cmd.Env = t.w.Work, t.w.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.w.T.Fatalf("tmux %q: %v\n%s", args, err, output)
	}
	return string(output)
}

// Type types text as it is.
func (t *Terminal) Type(text string) { t.Tmux("send-keys", "-l", "--", text) }

// Press presses keys, by tmux's names for them.
func (t *Terminal) Press(keys ...string) { t.Tmux(append([]string{"send-keys"}, keys...)...) }

// Paste pastes text as a terminal does.
func (t *Terminal) Paste(text string) {
	t.w.Write("~/clipboard", text)
	t.Tmux("load-buffer", t.w.Path("~/clipboard"), ";", "paste-buffer", "-p")
}

// Enter types a line and presses Enter.
func (t *Terminal) Enter(line string) {
	t.Type(line)
	t.Press("Enter")
}

// Run enters a command in bash, waits for it, and returns its status.
func (t *Terminal) Run(command string) (status int) {
	t.w.T.Helper()
	t.runs++
	file := fmt.Sprintf("%s.%d", t.socket, t.runs)
	t.Enter(command + "; echo $? >" + file)
	t.Until(command+" to end", func(string) bool {
		_, err := fmt.Sscan(t.w.Read(file), &status)
		return err == nil
	})
	return status
}

// Screen returns the scrollback and the window, with folded lines joined, as
// a selection would copy them.
func (t *Terminal) Screen(captureFlags ...string) string {
	var lines []string
	for line := range strings.Lines(t.Tmux(append([]string{"capture-pane", "-p", "-J", "-S", "-"}, captureFlags...)...)) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n") + "\n"
}

// Until polls the screen until ok, and returns it.
func (t *Terminal) Until(what string, ok func(screen string) bool) (screen string) {
	t.w.T.Helper()
	if !Poll(func() bool { screen = t.Screen(); return ok(screen) }) {
		t.w.T.Fatalf("gave up waiting for %s; the screen is:\n%s", what, screen)
	}
	return screen
}

// Await waits until the screen shows text, and returns it.
func (t *Terminal) Await(text string) string {
	t.w.T.Helper()
	return t.Until(strconv.Quote(text), func(screen string) bool { return strings.Contains(screen, text) })
}

// AwaitPrompt waits until bash's prompt is the last line, and returns the screen.
func (t *Terminal) AwaitPrompt() string {
	t.w.T.Helper()
	return t.Until("the prompt", func(screen string) bool { return strings.HasSuffix("\n"+screen, "\n$\n") })
}
