// Command fakecodex stands in for the Codex CLI, and answers at once with a
// turn of one command. If FAKE_CODEX names a folder, it writes its args, stdin
// and pid there, adds a line to calls, and takes these files as orders:
//
//	stdout, stderr   what to print instead
//	status           the exit status
//	version          what --version prints
//	slow             pause before each line
//	hang             do not exit after printing
package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const turn = `{"type":"thread.started","thread_id":"%s"}
{"type":"turn.started"}
{"type":"item.started","item":{"id":"item_0","type":"command_execution","command":"/bin/zsh -lc pwd","aggregated_output":"","exit_code":null,"status":"in_progress"}}
{"type":"item.completed","item":{"id":"item_0","type":"command_execution","command":"/bin/zsh -lc pwd","aggregated_output":"/home/user\n","exit_code":0,"status":"completed"}}
{"type":"item.completed","item":{"id":"item_1","type":"agent_message","text":"done"}}
{"type":"turn.completed","usage":{"input_tokens":45200,"cached_input_tokens":0,"output_tokens":37}}
`

var dir = os.Getenv("FAKE_CODEX")

func record(name, text string, flag int) {
	if dir == "" {
		return
	}
	if f, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|flag, 0o600); err == nil {
		_, _ = f.WriteString(text)
		_ = f.Close()
	}
}

func order(name, otherwise string) string {
	if dir != "" {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			return string(text)
		}
	}
	return otherwise
}

func main() {
	args := os.Args[1:]
	record("calls", args[0]+"\n", os.O_APPEND)
	switch args[0] {
	case "--version":
		fmt.Print(order("version", "codex-cli 0.177.4\n"))
		return
	case "exec":
	default:
		os.Exit(2)
	}
	prompt, _ := io.ReadAll(os.Stdin)
	record("args", strings.Join(args, " ")+"\n", os.O_TRUNC)
	record("stdin", string(prompt)+"\n", os.O_TRUNC)
	record("pid", strconv.Itoa(os.Getpid()), os.O_TRUNC)

	now := time.Now()
	thread := fmt.Sprintf("%08x-%04x-7000-8000-%012x", now.UnixMilli()>>16, now.UnixMilli()&0xffff, os.Getpid())
	if at := slices.Index(args, "resume"); at >= 0 {
		thread = args[at+1]
	}
	fmt.Fprint(os.Stderr, order("stderr", ""))
	slow := order("slow", "no") != "no"
	for line := range strings.Lines(order("stdout", fmt.Sprintf(turn, thread))) {
		if slow {
			time.Sleep(25 * time.Millisecond)
		}
		fmt.Print(line)
	}
	if order("hang", "no") != "no" {
		time.Sleep(5 * time.Minute)
	}
	status, _ := strconv.Atoi(strings.TrimSpace(order("status", "0")))
	os.Exit(status)
}
