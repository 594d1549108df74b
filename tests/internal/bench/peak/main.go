// Command peak runs a command, and writes to a file the most memory that any
// one of its processes held, in bytes. The benchmark cannot ask for that
// itself, since a child's figure starts from its parent's.
package main

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
)

func main() {
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if cmd.Run() != nil {
		os.Exit(1)
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if runtime.GOOS == "linux" {
			usage.Maxrss *= 1024
		}
		_ = os.WriteFile(os.Args[1], strconv.AppendInt(nil, usage.Maxrss, 10), 0o600)
	}
}
