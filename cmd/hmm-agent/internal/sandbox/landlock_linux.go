package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/landlock-lsm/go-landlock/landlock"
	landlocksys "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// entryName is the name under which this program confines itself, and becomes the command.
const entryName = "hmm-agent-sandbox"

// Landlock knows only the content and the names of files. These calls change
// the rest, or reach other processes, which bubblewrap's namespaces would hide.
var unguarded = slices.Concat(olderCalls, []uint32{
	unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
	unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT, unix.SYS_FILE_SETATTR,
	unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
	unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
})

var signalCalls = []uint32{
	unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_SEND_SIGNAL,
}

// Enter never returns in a process that a Sandbox started. main calls it first.
func Enter() {
	if len(os.Args) < 2 || os.Args[0] != entryName {
		return
	}
	runtime.LockOSThread() // the limits are this thread's, and pass to what it executes
	err := confine()
	if err == nil {
		err = unix.Exec(os.Args[1], os.Args[1:], os.Environ())
	}
	fmt.Fprintln(os.Stderr, "Landlock:", err)
	os.Exit(126)
}

func confine() error {
	// Before version 3 a file could be truncated; before 6, signals could not be kept inside.
	config, refused := landlock.V6, unguarded
	if version, _ := landlocksys.LandlockGetABIVersion(); version < 6 {
		config, refused = landlock.V3, slices.Concat(unguarded, signalCalls)
	}
	if err := config.Restrict(landlock.RODirs("/"), landlock.RWFiles("/dev/null", "/dev/zero")); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	code := filter(refused, true)
	program := &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return nil
}
