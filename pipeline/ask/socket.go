package ask

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"hmm/pipeline/event"
	"hmm/pipeline/socket"
)

// Socket returns an MCP server's Func, given its --ask-socket. With no socket it is Nobody.
func Socket(path string) Func {
	if path == "" {
		return Nobody
	}
	return func(ctx context.Context, question event.Approval) Answer {
		reply, _ := socket.Exchange(ctx, path, event.Encode(event.HmmApproval, question))
		return parse(reply)
	}
}

// Serve puts the questions of MCP servers to person, until stop is called. It
// returns the path of a socket that only this user can reach.
func Serve(ctx context.Context, person Func) (path string, stop func(), err error) {
	path, stop, err = socket.Serve(func(conn io.ReadWriter) {
		line, _ := bufio.NewReader(io.LimitReader(conn, event.MaxLine)).ReadString('\n')
		if e := event.Parse(line); e.Approval != nil {
			_, _ = fmt.Fprintln(conn, person(ctx, *e.Approval))
		}
	})
	if err != nil {
		return "", nil, fmt.Errorf("--ask needs a socket in TMPDIR: %w", err)
	}
	return path, stop, nil
}
