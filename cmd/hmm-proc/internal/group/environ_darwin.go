package group

import "golang.org/x/sys/unix"

// environment returns the arguments too, which does no harm.
func environment(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}
