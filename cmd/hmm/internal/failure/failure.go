// Package failure finds out what a command printed: from the tmux pane that
// still shows it, or by running it again.
package failure

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// The end of an output is where the error is.
const (
	maxLines = 200
	maxBytes = 32 << 10
)

// Before returns the command in front of hmm in a line such as `make || hmm --fix`.
func Before(line string) (command string, ok bool) {
	match := regexp.MustCompile(`(?s)^(.*?\S)\s*(?:\|\||\|&?|&\||;\s*or\s|;)\s*hmm\s[^|;]*$`).FindStringSubmatch(line)
	if match == nil {
		return "", false
	}
	return strings.TrimSpace(match[1]), true
}

// FromPane returns what the pane shows between the line that ran a command and
// the current one. It finds nothing rather than send what else is on the screen.
func FromPane(ctx context.Context, ran, current string) (output string, ok bool) {
	pane := os.Getenv("TMUX_PANE")
	if pane == "" || os.Getenv("TMUX") == "" || current == "" {
		return "", false
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	screen, err := exec.CommandContext(ctx, "tmux", "capture-pane", "-p", "-J", "-S", "-5000", "-t", pane).Output()
	if err != nil {
		return "", false
	}
	return between(string(screen), ran, current)
}

func between(screen, ran, current string) (output string, ok bool) {
	lines := strings.Split(screen, "\n")
	current, _, _ = strings.Cut(strings.TrimSpace(current), "\n")
	end := lastIndex(lines, func(line string) bool { return strings.Contains(line, current) })
	if end < 0 {
		return "", false
	}
	if strings.HasPrefix(ran, current) {
		return Tail(strings.Join(lines[end+1:], "\n")), true
	}
	// An error often repeats the command. The prompt's last sign, which tends to
	// stay when the rest of it changes, tells the two apart.
	prompt, _, _ := strings.Cut(lines[end], current)
	_, size := utf8.DecodeLastRuneInString(strings.TrimRight(prompt, " "))
	sign := prompt[len(strings.TrimRight(prompt, " "))-size:]
	first, _, _ := strings.Cut(ran, "\n")
	start := lastIndex(lines[:end], func(line string) bool {
		_, rest, found := strings.Cut(line, sign+strings.TrimSpace(first))
		return found && (strings.TrimSpace(rest) == "" || strings.HasPrefix(rest, "  ")) // a prompt on the right
	})
	if start < 0 {
		return "", false
	}
	lines = lines[min(start+1+strings.Count(ran, "\n"), end):end]
	// Questions and calls of hmm may have come in between.
	if at := slices.IndexFunc(lines, func(line string) bool {
		return prompt != "" && (strings.HasPrefix(line, prompt+"#") || strings.HasPrefix(line, prompt+"hmm "))
	}); at >= 0 {
		lines = lines[:at]
	}
	return Tail(strings.Join(lines, "\n")), true
}

func lastIndex(lines []string, is func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if is(line) {
			return i
		}
	}
	return -1
}

// Rerun runs a command with a shell in dir, and returns what it printed, which is also shown.
func Rerun(ctx context.Context, shell, command, dir string, tty *os.File) (output string, err error) {
	var kept tail
	cmd := exec.CommandContext(ctx, shell, "-c", command)
	both := io.MultiWriter(&kept, tty)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, tty, both, both, time.Second
	err = cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ran || errors.Is(err, exec.ErrWaitDelay) {
		err = context.Cause(ctx)
	}
	return Tail(string(kept)), err
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-maxBytes):]
	return len(p), nil
}

// Tail returns as much of the end of an output as is worth sending.
func Tail(output string) string {
	lines := strings.Split(strings.TrimRight(output[max(0, len(output)-maxBytes):], " \n"), "\n")
	lines = lines[max(0, len(lines)-maxLines):]
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \r")
	}
	return strings.ToValidUTF8(strings.ReplaceAll(strings.Join(lines, "\n"), "\x00", ""), "")
}
