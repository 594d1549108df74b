package agent

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// lendVariable names the socket on which a turn lends its key to subagents. No
// command has the key in its environment, and no sandboxed one can reach a socket.
const lendVariable = "HMM_AGENT_SOCKET"

type lender struct {
	listener net.Listener
	dir      string
}

// offer returns the variable for a command that runs outside the sandbox. If
// there can be no socket, a subagent will say that it has no key.
func (l *lender) offer(owner, key string) []string {
	if l.dir == "" && key != "" {
		var err error
		if l.dir, err = os.MkdirTemp("", "hmm-"); err != nil {
			return nil
		}
		if l.listener, err = net.Listen("unix", filepath.Join(l.dir, "key")); err == nil {
			go lend(l.listener, owner+"\n"+key)
		}
	}
	if l.listener == nil {
		return nil
	}
	return []string{lendVariable + "=" + l.listener.Addr().String()}
}

func lend(listener net.Listener, loan string) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, _ = io.WriteString(conn, loan)
		_ = conn.Close()
	}
}

func (l *lender) close() {
	if l.listener != nil {
		_ = l.listener.Close()
	}
	if l.dir != "" {
		_ = os.Remove(l.dir)
	}
}

// borrowKey returns the key of the turn that runs this one, if it is for the same provider at the same address.
func borrowKey(ctx context.Context, owner string) string {
	path := os.Getenv(lendVariable)
	if path == "" {
		return ""
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return ""
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	loan, _ := io.ReadAll(conn)
	if key, ok := strings.CutPrefix(string(loan), owner+"\n"); ok {
		return key
	}
	return ""
}
