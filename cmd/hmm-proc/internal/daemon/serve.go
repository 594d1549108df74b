package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/supervisor"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
)

const (
	// idleLimit is how long a daemon with nothing to keep waits for another call.
	idleLimit = 2 * time.Second
	// signalGrace fits within the time that cli.Main leaves a command after a signal.
	signalGrace = 3 * time.Second
	// talkLimit bounds each read and write that the other side should be ready for.
	talkLimit = 30 * time.Second
)

type server struct {
	dir      string
	sup      *supervisor.Supervisor
	listener net.Listener

	mu    sync.Mutex
	calls int
	idle  *time.Timer
	over  bool
}

// serve is the daemon. It lets go of stdout and stderr once it listens, which
// is how the client that started it knows.
func serve(ctx context.Context, dir string) error {
	cli.CatchSignals()
	// Children inherit a signal that is ignored, as under nohup, but not one that is caught.
	ctx, cancel := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGHUP)
	defer cancel()
	// From inside the folder, the socket's path is short enough wherever that is.
	if err := os.Chdir(dir); err != nil {
		return err
	}
	lock, err := acquire(ctx, "daemon.lock")
	if err != nil {
		return fmt.Errorf("another daemon holds %s, and does not answer: %w", dir, err)
	}
	defer lock.Close()
	_ = os.Remove(socketName)
	if err := errors.Join(os.RemoveAll(ticketDir), state.MakeDir(ticketDir)); err != nil {
		return err
	}
	s := &server{dir: dir, sup: supervisor.New(dir)}
	if s.listener, err = net.Listen("unix", socketName); err != nil {
		return err
	}
	defer s.listener.Close()
	if err := errors.Join(os.Chmod(socketName, 0o600), logTo("daemon.log")); err != nil {
		return err
	}
	s.idle = time.AfterFunc(idleLimit, func() { s.closeIf(func() bool { return s.calls == 0 && s.sup.Empty() }) })
	context.AfterFunc(ctx, func() {
		s.sup.Close(signalGrace)
		s.closeIf(func() bool { return true })
	})
	s.accept()
	return nil
}

func acquire(ctx context.Context, path string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(ctx, talkLimit)
	defer cancel()
	lock := flock.New(path)
	_, err := lock.TryLockContext(ctx, 5*time.Millisecond)
	return lock, err
}

// logTo keeps what the daemon would say if it crashed.
func logTo(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	return errors.Join(unix.Dup2(int(f.Fd()), 1), unix.Dup2(int(f.Fd()), 2))
}

func (s *server) accept() {
	ctx, cancel := context.WithCancelCause(context.Background())
	var calls sync.WaitGroup
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		}
		if err != nil { // out of descriptors, until some call ends
			time.Sleep(50 * time.Millisecond)
			continue
		}
		calls.Go(func() {
			defer conn.Close()
			if s.count(1) {
				s.answer(ctx, conn)
			}
			s.count(-1)
		})
	}
	cancel(nil)
	calls.Wait()
}

// count notes a call's start or end, and reports whether the daemon is staying.
func (s *server) count(change int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls += change; s.calls == 0 && s.sup.Empty() {
		s.idle.Reset(idleLimit)
	}
	return !s.over
}

func (s *server) closeIf(due func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if due() {
		s.over = true
		_ = s.listener.Close()
	}
}

func (s *server) answer(ctx context.Context, conn net.Conn) {
	// A client that has been stopped must not keep the next daemon waiting.
	defer context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, func() { _ = conn.Close() }) })()
	var e envelope
	_ = conn.SetReadDeadline(time.Now().Add(talkLimit))
	if json.NewEncoder(conn).Encode(greeting{protocol}) != nil || json.NewDecoder(io.LimitReader(conn, maxRequest)).Decode(&e) != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_ = conn.SetReadDeadline(time.Time{})
	go func() { // a caller that hangs up wants nothing more started
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	reply := api.Failure(api.Refused.Errorf("%s needs write access to %s", e.Op, s.dir))
	if e.Op.Reads() || redeemTicket(s.dir, e.Ticket) {
		reply = s.sup.Do(ctx, e.Request)
		s.closeIf(func() bool { return e.Op == api.Shutdown })
	}
	_ = conn.SetWriteDeadline(time.Now().Add(talkLimit))
	_ = json.NewEncoder(conn).Encode(reply)
}
