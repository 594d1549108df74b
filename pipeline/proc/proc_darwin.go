package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in sys/proc.h

// Find looks a process up by its id.
func Find(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, false
	}
	return fromKernel(info), true
}

func table() (all []Process) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range infos {
		all = append(all, fromKernel(&infos[i]))
	}
	return all
}

func fromKernel(info *unix.KinfoProc) Process {
	return Process{
		PID:    int(info.Proc.P_pid),
		Parent: int(info.Eproc.Ppid),
		Group:  int(info.Eproc.Pgid),
		Start:  info.Proc.P_starttime.Nano() / 1000,
		Zombie: info.Proc.P_stat == zombie,
	}
}

// Realm names the space in which a PID and Start are unique: this boot of this machine.
func Realm() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return boot
}

// Detached starts a child in a session of its own, where the terminal's signals do not reach it.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// environment returns the arguments too, which does no harm.
func environment(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}
