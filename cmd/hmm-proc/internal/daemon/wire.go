// Package daemon carries requests to the one supervisor of a user, over a Unix
// socket in the state folder, and starts and ends the process that holds it.
//
// A connection is one exchange of JSON lines: the daemon's greeting, a request,
// and its reply. Until it has greeted, a daemon may still be about to exit.
package daemon

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"hmm/cmd/hmm-proc/internal/api"
)

const (
	socketName = "socket"
	ticketDir  = "tickets"
	// protocol changes with the meaning of api.Request or api.Reply.
	protocol   = 1
	maxRequest = 64 << 20
)

type greeting struct{ Protocol int }

type envelope struct {
	api.Request
	Ticket string
}

// A sandbox that allows the network can reach the socket, but cannot write the
// state folder. So a request that changes anything comes with a ticket: proof of
// having made a file there. The file's name does not give the ticket away.
func ticketPath(dir, ticket string) string {
	return filepath.Join(dir, ticketDir, fmt.Sprintf("%x", sha256.Sum256([]byte(ticket))))
}

func issueTicket(dir string) (string, error) {
	ticket := rand.Text()
	return ticket, os.WriteFile(ticketPath(dir, ticket), nil, 0o600)
}

func redeemTicket(dir, ticket string) bool { return os.Remove(ticketPath(dir, ticket)) == nil }
