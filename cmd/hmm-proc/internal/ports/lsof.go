package ports

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// fromLsof is for macOS, where the calls that list a process's sockets need cgo.
func fromLsof(ctx context.Context, pids []int) (map[int]sighting, error) {
	if len(pids) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(pids), "[]"), " ", ",")
	report, err := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nPw", "-a", "-p", list, "-iTCP", "-sTCP:LISTEN", "-Fptn").Output()
	// Status 1 is also how lsof says that one of the processes has no listener.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return nil, fmt.Errorf("lsof: %w", err)
	}
	seen := parseLsof(string(report))
	for _, pid := range pids {
		if syscall.Kill(pid, 0) == syscall.EPERM { // lsof passes over another user's in silence
			seen[pid] = sighting{denied: true}
		}
	}
	return seen, nil
}

// parseLsof reads lines that each start with the letter of their field.
func parseLsof(report string) map[int]sighting {
	seen := map[int]sighting{}
	pid, wildcard := 0, "0.0.0.0"
	for field := range strings.FieldsSeq(report) {
		switch {
		case field[0] == 'p':
			pid, _ = strconv.Atoi(field[1:])
		case field == "tIPv4":
			wildcard = "0.0.0.0"
		case field == "tIPv6":
			wildcard = "[::]"
		case field[0] == 'n':
			if address, err := netip.ParseAddrPort(strings.Replace(field[1:], "*", wildcard, 1)); err == nil {
				seen[pid] = sighting{addresses: append(seen[pid].addresses, address)}
			}
		}
	}
	return seen
}
