package ports

import (
	"fmt"
	"testing"

	"hmm/cmd/hmm-proc/internal/api"
)

const (
	table = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:0BB8 00000000:0000 0A 00000000:00000000 00:00000000 00000000     0        0 11 1
   1: 0100007F:0BB8 0100007F:9999 01 00000000:00000000 00:00000000 00000000     0        0 12 1
   0: 00000000000000000000000001000000:0050 00000000000000000000000000000000:0000 0A 00000000:00000000 00:00000000 00000000 0 0 13 1
`
	lsof = "p7\nf3\ntIPv6\nn*:80\nf4\ntIPv4\nn127.0.0.1:3000\np8\nf4\ntIPv4\nn127.0.0.1:3000\n"
)

func TestOnlyListenersAreTakenFromTheSocketTable(t *testing.T) {
	if got := fmt.Sprint(parseSocketTable(table)); got != "map[socket:[11]:127.0.0.1:3000 socket:[13]:[::1]:80]" {
		t.Error(got)
	}
}

func TestASharedSocketIsOneListenerAndADenialIsSaid(t *testing.T) {
	seen := parseLsof(lsof)
	seen[9] = sighting{denied: true}
	if got := summarize([]int{8, 7, 9}, seen); got.State != api.Partial || fmt.Sprint(got.Listeners) != "[{:: 80 [7]} {127.0.0.1 3000 [7 8]}]" {
		t.Errorf("%+v", got)
	}
	if got := summarize([]int{9}, seen); got.State != api.Denied || got.Diagnostic == "" {
		t.Errorf("%+v", got)
	}
}

func FuzzReports(f *testing.F) {
	f.Add(table)
	f.Add(lsof)
	f.Fuzz(func(t *testing.T, text string) {
		var s sighting
		for _, address := range parseSocketTable(text) {
			s.addresses = append(s.addresses, address)
		}
		for _, seen := range parseLsof(text) {
			s.addresses = append(s.addresses, seen.addresses...)
		}
		for _, address := range s.addresses {
			if !address.IsValid() {
				t.Fatal("an address that is not one")
			}
		}
	})
}
