package ask

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"hmm/pipeline/event"
)

// Socket returns an MCP server's Func, given its --ask-socket. With no socket it is Nobody.
func Socket(path string) Func {
	if path == "" {
		return Nobody
	}
	return func(ctx context.Context, question event.Approval) Answer {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
		if err != nil {
			return No
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		if _, err := io.WriteString(conn, event.Encode(event.HmmApproval, question)); err != nil {
			return No
		}
		return read(bufio.NewReader(conn))
	}
}

// Serve puts the questions of MCP servers to person, until stop is called. It
// returns the path of a socket that only this user can reach.
func Serve(ctx context.Context, person Func) (path string, stop func(), err error) {
	dir, err := os.MkdirTemp("", "hmm-")
	if err != nil {
		return "", nil, fmt.Errorf("--ask needs a temporary folder: %w", err)
	}
	path = filepath.Join(dir, "ask")
	listener, err := net.Listen("unix", path)
	if err != nil {
		_ = os.Remove(dir)
		return "", nil, fmt.Errorf("--ask needs a socket in TMPDIR: %w", err)
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				line, _ := bufio.NewReader(io.LimitReader(conn, event.MaxLine)).ReadString('\n')
				if e := event.Parse(line); e.Approval != nil {
					_, _ = fmt.Fprintln(conn, person(ctx, *e.Approval))
				}
			}()
		}
	}()
	return path, func() {
		_ = listener.Close()
		_ = os.Remove(dir)
	}, nil
}
