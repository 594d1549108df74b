package sandbox

import (
	"slices"

	"golang.org/x/sys/unix"
)

// A read-only mount does not stop a connection to a Unix socket, and io_uring
// would open one without the system call.
var alwaysRefused = []uint32{unix.SYS_SOCKET, unix.SYS_CONNECT, unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY}

// Where struct seccomp_data has the call's number, its architecture, and the low half of its second argument.
const (
	numberAt = 0
	archAt   = 4
	secondAt = 24
)

const x32Bit = 0x40000000

// filter returns a seccomp program that refuses sockets and the given calls,
// and with onlyTerminal each ioctl that is not a terminal's or a pipe's.
func filter(refused []uint32, onlyTerminal bool) []unix.SockFilter {
	type op = unix.SockFilter
	load := func(at uint32) op { return op{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at} }
	mask := func(bits uint32) op { return op{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits} }
	skip := func(value uint32, ifEqual, ifNot uint8) op {
		return op{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: ifEqual, Jf: ifNot}
	}
	allow := op{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	refuse := op{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}

	// The calls of another architecture have other numbers.
	program := []op{
		load(archAt), skip(auditArch, 1, 0), refuse,
		load(numberAt), {Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: x32Bit, Jf: 1}, refuse,
	}
	for _, call := range slices.Concat(alwaysRefused, refused) {
		program = append(program, skip(call, 0, 1), refuse)
	}
	// Programs talk to their children through pairs of sockets, but a datagram can be sent to anyone.
	program = append(program, skip(unix.SYS_SOCKETPAIR, 0, 6),
		load(secondAt), mask(0xf), skip(unix.SOCK_STREAM, 2, 0), skip(unix.SOCK_SEQPACKET, 1, 0), refuse, allow)
	if onlyTerminal {
		program = append(program, skip(unix.SYS_IOCTL, 0, 4), load(secondAt), mask(0xff00), skip('T'<<8, 1, 0), refuse)
	}
	return append(program, allow)
}
