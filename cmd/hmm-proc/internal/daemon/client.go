package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/supervisor"
	"hmm/pipeline/cli"
	"hmm/pipeline/project"
)

// maxSocketPath is what macOS allows, which is less than Linux does.
const maxSocketPath = 103

// Call has a request carried out. It starts the daemon only if there is
// something for it to launch or to stop.
func Call(ctx context.Context, r api.Request) (api.Reply, error) {
	reply, err := call(ctx, r)
	switch {
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case reply.Error != nil:
		return reply, reply.Error
	}
	return reply, err
}

func call(ctx context.Context, r api.Request) (api.Reply, error) {
	dir, err := project.StateDir()
	if err != nil {
		return api.Reply{}, err
	}
	c, err := connect(ctx, dir)
	if c == nil && err == nil {
		left := supervisor.Observe(dir)
		if r.Op.Launches() || !r.Op.Reads() && !left.Empty() {
			c, err = start(ctx, dir)
		} else if c, err = connect(ctx, dir); c == nil && err == nil { // so what is left is not a new daemon's
			return left.Do(ctx, r), nil
		}
	}
	if err != nil {
		return api.Reply{}, err
	}
	defer c.Close()
	return c.exchange(ctx, dir, r)
}

type connection struct {
	net.Conn
	replies *json.Decoder
	greeting
}

// connect returns nil if there is no daemon.
func connect(ctx context.Context, dir string) (*connection, error) {
	conn, err := dial(ctx, dir)
	if err == nil {
		c := &connection{Conn: conn, replies: json.NewDecoder(conn)}
		_ = conn.SetReadDeadline(time.Now().Add(talkLimit))
		if err = c.replies.Decode(&c.greeting); err == nil {
			return c, conn.SetReadDeadline(time.Time{})
		}
		_ = conn.Close()
	}
	for _, absent := range []error{syscall.ENOENT, syscall.ECONNREFUSED, syscall.ECONNRESET, io.EOF} {
		if errors.Is(err, absent) {
			return nil, nil
		}
	}
	if errors.Is(err, syscall.EPERM) {
		return nil, api.Refused.Errorf("a sandbox keeps this command from the daemon; use the MCP tools of hmm-proc")
	}
	return nil, fmt.Errorf("cannot reach the daemon: %w", err)
}

var chdirLock sync.Mutex

// dial steps into the folder if the path is too long for a socket. Nothing else
// in a client depends on the working directory by then.
func dial(ctx context.Context, dir string) (net.Conn, error) {
	path := filepath.Join(dir, socketName)
	if len(path) > maxSocketPath {
		chdirLock.Lock()
		defer chdirLock.Unlock()
		if back, err := os.Open("."); err == nil {
			defer func() { _, _ = back.Chdir(), back.Close() }()
		}
		if err := os.Chdir(dir); err != nil {
			return nil, err
		}
		path = socketName
	}
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

func (c *connection) exchange(ctx context.Context, dir string, r api.Request) (reply api.Reply, err error) {
	if c.Protocol != protocol && r.Op != api.Shutdown {
		return reply, errors.New("the daemon is from another version of hmm; `hmm-proc shutdown` stops it and its processes")
	}
	e := envelope{Request: r}
	if !r.Op.Reads() {
		if e.Ticket, err = issueTicket(dir); err != nil {
			return reply, unwritable(dir, err)
		}
		defer redeemTicket(dir, e.Ticket)
	}
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	if json.NewEncoder(c).Encode(e) != nil || c.replies.Decode(&reply) != nil {
		return reply, errors.New("the daemon went away before it answered; `status` shows what is left")
	}
	return reply, nil
}

func unwritable(dir string, err error) error {
	return api.Refused.Errorf("cannot write %s (%v); from a sandbox, processes can only be read", dir, cli.Reason(err))
}
