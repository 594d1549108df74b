// Package socket lets a turn's children reach it where they get no descriptor:
// through a Unix socket that only this user can open.
package socket

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
)

// Serve gives each connection to handle, until stop is called.
func Serve(handle func(io.ReadWriter)) (path string, stop func(), err error) {
	dir, err := os.MkdirTemp("", "hmm-")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(dir, "s")
	listener, err := net.Listen("unix", path)
	if err != nil {
		_ = os.Remove(dir)
		return "", nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return path, func() {
		_ = listener.Close()
		_ = os.Remove(dir)
	}, nil
}

// Exchange sends a request, and returns all of the reply. The end of ctx cuts it short.
func Exchange(ctx context.Context, path, request string) (reply string, err error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := io.WriteString(conn, request); err != nil {
		return "", err
	}
	data, err := io.ReadAll(conn)
	return string(data), err
}
