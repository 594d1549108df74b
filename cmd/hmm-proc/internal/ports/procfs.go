package ports

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

func fromProcfs(_ context.Context, pids []int) (map[int]sighting, error) {
	v4, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return nil, err
	}
	v6, _ := os.ReadFile("/proc/net/tcp6") // a kernel may have no IPv6
	listening := parseSocketTable(string(v4) + string(v6))
	seen := map[int]sighting{}
	for _, pid := range pids {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		descriptors, err := os.ReadDir(dir)
		s := sighting{denied: errors.Is(err, os.ErrPermission)}
		for _, fd := range descriptors {
			target, err := os.Readlink(dir + fd.Name())
			s.denied = s.denied || errors.Is(err, os.ErrPermission)
			if address, ok := listening[target]; ok {
				s.addresses = append(s.addresses, address)
			}
		}
		seen[pid] = s
	}
	return seen, nil
}

// parseSocketTable returns the listeners of /proc/net/tcp, by what a descriptor's link calls them.
func parseSocketTable(table string) map[string]netip.AddrPort {
	const local, state, inode, listen = 1, 3, 9, "0A"
	listening := map[string]netip.AddrPort{}
	for row := range strings.Lines(table) {
		fields := strings.Fields(row)
		if len(fields) <= inode || fields[state] != listen {
			continue
		}
		hexAddress, hexPort, _ := strings.Cut(fields[local], ":")
		raw, addressErr := hex.DecodeString(hexAddress)
		port, portErr := strconv.ParseUint(hexPort, 16, 16)
		if addressErr != nil || portErr != nil || len(raw) != 4 && len(raw) != 16 {
			continue
		}
		for word := range slices.Chunk(raw, 4) { // each is printed as a number of this machine
			binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
		}
		address, _ := netip.AddrFromSlice(raw)
		listening["socket:["+fields[inode]+"]"] = netip.AddrPortFrom(address, uint16(port))
	}
	return listening
}
