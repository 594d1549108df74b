// Package ports finds the TCP ports on which process groups listen.
package ports

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"runtime"
	"slices"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/pipeline/proc"
)

// sighting is what one process listens on, or why that is not known.
type sighting struct {
	addresses []netip.AddrPort
	denied    bool
}

// Inspect returns the listeners of each group, by its id.
func Inspect(ctx context.Context, groups []int) map[int]*api.Ports {
	if len(groups) == 0 {
		return nil
	}
	members := map[int][]int{}
	var pids []int
	for _, p := range proc.Living() {
		if slices.Contains(groups, p.Group) {
			members[p.Group], pids = append(members[p.Group], p.PID), append(pids, p.PID)
		}
	}
	look := fromLsof
	if runtime.GOOS == "linux" {
		look = fromProcfs
	}
	seen, err := look(ctx, pids)
	all := map[int]*api.Ports{}
	for _, group := range groups {
		if all[group] = summarize(members[group], seen); err != nil {
			all[group].State, all[group].Diagnostic = api.Blind, err.Error()
		}
	}
	return all
}

func summarize(members []int, seen map[int]sighting) *api.Ports {
	holders := map[netip.AddrPort][]int{}
	var denied []int
	for _, pid := range slices.Sorted(slices.Values(members)) {
		if seen[pid].denied {
			denied = append(denied, pid)
		}
		for _, address := range seen[pid].addresses {
			holders[address] = append(holders[address], pid)
		}
	}
	ports := &api.Ports{State: api.Available, Listeners: []api.Listener{}}
	byPort := func(a, b netip.AddrPort) int { return cmp.Or(cmp.Compare(a.Port(), b.Port()), a.Compare(b)) }
	for _, address := range slices.SortedFunc(maps.Keys(holders), byPort) {
		ports.Listeners = append(ports.Listeners,
			api.Listener{Address: address.Addr().String(), Port: int(address.Port()), PIDs: slices.Compact(holders[address])})
	}
	if len(denied) > 0 {
		ports.State, ports.Diagnostic = api.Partial, fmt.Sprintf("not allowed to inspect the pids %v", denied)
		if len(denied) == len(members) {
			ports.State = api.Denied
		}
	}
	return ports
}
