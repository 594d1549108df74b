package proc

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Find looks a process up by its id.
func Find(pid int) (Process, bool) {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name before these fields can hold spaces and brackets. See proc_pid_stat(5).
	stat := string(data)
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if err != nil || len(fields) < 20 {
		return Process{}, false
	}
	p := Process{PID: pid, Zombie: fields[0] == "Z"}
	p.Parent, _ = strconv.Atoi(fields[1])
	p.Group, _ = strconv.Atoi(fields[2])
	p.Start, _ = strconv.ParseInt(fields[19], 10, 64)
	return p, true
}

func table() (all []Process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := Find(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

// Realm names the space in which a PID and Start are unique: this boot of this
// machine, and this container.
func Realm() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(boot) + namespace
}

// Detached starts a child in a session of its own, where the terminal's signals
// do not reach it. The kernel ends it if its parent is killed.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}

func environment(pid int) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return data
}
