package thread

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"hmm/pipeline/rollout"
	"hmm/pipeline/state"
)

// patience covers the Codex of the last turn, which can hold its thread for a moment longer.
const patience = 3 * time.Second

// lock takes the lock by which Codex keeps a thread to one writer. Where locks
// cannot be made the thread cannot be written either, so that is no error.
func lock(ctx context.Context, id string) (unlock func(), err error) {
	dir := filepath.Join(rollout.Home(), "thread-writer-locks")
	_ = state.MakeDir(dir)
	own := flock.New(filepath.Join(dir, id+".lock"))
	// A lock's file is made and removed under a second lock, or two writers could hold two files of one name.
	coordinated := func(action func()) {
		all := flock.New(filepath.Join(dir, ".coordination.lock"))
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = all.TryLockContext(brief, time.Millisecond)
		defer all.Close()
		action()
	}
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		var held bool
		switch coordinated(func() { held, err = own.TryLock() }); {
		case err != nil:
			return func() {}, nil
		case held:
			return func() {
				coordinated(func() {
					_ = os.Remove(own.Path())
					_ = own.Close()
				})
			}, nil
		case time.Now().After(deadline):
			return func() {}, fmt.Errorf("thread %s is in use; let that turn finish, or start another with --new", id)
		}
	}
	return func() {}, context.Cause(ctx)
}
