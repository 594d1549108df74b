package drive

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
)

// lingerLimit is how long Codex may take to exit after its turn has closed.
const lingerLimit = 5 * time.Second

// handler takes a line of Codex's stdout. An error stops Codex.
type handler func(*event.Event) error

// supervise runs Codex to its end, giving each line to the handler that begin returns.
func (j *job) supervise(ctx context.Context, args []string, begin func(context.Context, *codex.Process) handler) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	p, err := j.binary.Start(ctx, j.Tether, args)
	if err != nil {
		return err
	}
	j.relay.stderr = p.Stderr
	handle := begin(ctx, p)

	var linger *time.Timer
	for batch := range p.Lines {
		for i := range batch.Events {
			if err := handle(&batch.Events[i]); err != nil {
				abort(err)
			}
		}
		if j.Closed() && linger == nil {
			linger = time.AfterFunc(lingerLimit, p.Stop)
		}
	}
	status := p.Wait()
	j.relay.diagnostics()
	switch {
	case j.Closed() && (status == 0 || ctx.Err() != nil || !linger.Stop()):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return explain(status, p.Stderr.Reason(), j.relay.lastError)
	}
}

// explain describes a Codex that has failed, from its status and last words.
func explain(status int, stderr, lastError string) error {
	_, flag, unknown := strings.Cut(stderr, "unexpected argument '")
	flag, _, _ = strings.Cut(flag, "'")
	signal := unix.SignalName(syscall.Signal(status - 128))
	switch {
	case unknown:
		return cli.Errorf(max(status, 1), "this Codex is too old: it does not know %s; update it with `%s`", flag, codex.Install)
	case lastError != "":
		return cli.Errorf(max(status, 1), "%s", lastError)
	case status == 0:
		return errors.New("Codex exited without finishing the turn; ask again") //nolint:staticcheck // a name
	case stderr == "" && signal != "":
		return cli.Errorf(status, "Codex died of %s; ask again", signal)
	case stderr == "":
		return cli.Errorf(status, "Codex exited with status %d and gave no reason; run codex by itself to check it", status)
	default:
		return cli.Errorf(status, "Codex exited with status %d: %s", status, stderr)
	}
}
