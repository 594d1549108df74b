package state

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// Session is the place where one key's thread id is kept.
type Session struct{ file, lock string }

// Open finds the session of a key. It creates nothing.
func Open(k Key) (Session, error) {
	dir, err := Dir()
	if err != nil {
		return Session{}, err
	}
	name := k.fileName()
	return Session{filepath.Join(dir, "sessions", name), filepath.Join(dir, "locks", name)}, nil
}

// Path returns the file that holds the id.
func (s Session) Path() string { return s.file }

// Thread returns the saved id, which is empty if there is none.
func (s Session) Thread() (string, error) {
	data, err := os.ReadFile(s.file)
	return strings.TrimSpace(string(data)), unlessAbsent(err)
}

// Save makes id the session's thread.
func (s Session) Save(id string) error {
	old, _ := s.Thread()
	if old == id {
		return nil
	}
	if old == "" { // a new terminal is a good moment, and a rare one
		prune(filepath.Dir(s.file))
		prune(filepath.Dir(s.lock))
	}
	return WriteFile(s.file, id+"\n")
}

// Reset forgets the session's thread.
func (s Session) Reset() error { return unlessAbsent(os.Remove(s.file)) }

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// Lock takes the session for one turn, calling waiting if another call has it.
// Where no lock can be made, the turn runs without one: a state folder that
// cannot be written must not cost the answer. Only the end of ctx is an error.
func (s Session) Lock(ctx context.Context, waiting func()) (unlock func(), err error) {
	lock := flock.New(s.lock, flock.SetPermissions(0o600))
	unlock = func() { _ = lock.Unlock() }
	_ = MakeDir(filepath.Dir(s.lock))
	if locked, err := lock.TryLock(); locked || err != nil {
		return unlock, nil
	}
	waiting()
	locked := make(chan struct{})
	go func() {
		_ = lock.Lock()
		close(locked)
	}()
	select {
	case <-locked:
		return unlock, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Detach makes every session that has one of these threads forget it.
func Detach(threads map[string]bool) {
	dir, _ := Path("sessions")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		s := Session{file: filepath.Join(dir, entry.Name())}
		if id, _ := s.Thread(); threads[id] {
			_ = s.Reset() // a session that keeps it only continues Codex's copy
		}
	}
}
