package agent

import (
	"bufio"
	"context"
	"io"
	"os"
	"time"

	"hmm/pipeline/socket"
)

// lendVariable names the socket on which a turn lends its key to subagents. No
// command has the key in its environment, and no sandboxed one can reach a socket.
const lendVariable = "HMM_AGENT_SOCKET"

type lender struct {
	path string
	stop func()
}

// offer returns the variable for a command that runs outside the sandbox. If
// there can be no socket, a subagent will say that it has no key.
func (l *lender) offer(owner, key string) []string {
	if l.path == "" && key != "" {
		l.path, l.stop, _ = socket.Serve(func(conn io.ReadWriter) {
			if asked, _ := bufio.NewReader(conn).ReadString('\n'); asked == owner+"\n" {
				_, _ = io.WriteString(conn, key)
			}
		})
	}
	if l.path == "" {
		return nil
	}
	return []string{lendVariable + "=" + l.path}
}

func (l *lender) close() {
	if l.stop != nil {
		l.stop()
	}
}

// borrowKey returns the key of the turn that runs this one, if it is for the same provider at the same address.
func borrowKey(ctx context.Context, owner string) string {
	path := os.Getenv(lendVariable)
	if path == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	key, _ := socket.Exchange(ctx, path, owner+"\n")
	return key
}
