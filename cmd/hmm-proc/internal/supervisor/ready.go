package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/group"
	"hmm/pipeline/term"
)

// check looks for a launch's readiness until stop is called. It goes on after a
// caller's timeout, so that a slow starter is still seen to become ready.
func (s *Supervisor) check(p *process, l *launch, def api.Definition, env []string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var await func() bool
	switch def.Ready.Method {
	case "", api.ByExit:
		return cancel
	case api.ByMatch:
		pattern, _ := api.Pattern(def.Ready.Target) // start has checked it
		found, unwatch := p.log.Watch(pattern, l.cursor)
		await = func() bool {
			defer unwatch()
			select {
			case <-found:
				return true
			case <-ctx.Done():
				return len(found) > 0 // its last words count
			}
		}
	default:
		await = func() bool { return s.probeUntilReady(ctx, l, def, env) }
	}
	done := spun(func() {
		if await() {
			s.mu.Lock()
			defer s.mu.Unlock()
			l.detail = ""
			close(l.ready)
			_ = s.ledger.save(p) // failing that, as an orphan it would only count as not ready
			s.record(p, api.Event{Kind: "ready", Detail: "ready after " + term.Elapsed(time.Since(l.started))})
		}
	})
	return func() {
		cancel()
		<-done
	}
}

func (s *Supervisor) probeUntilReady(ctx context.Context, l *launch, def api.Definition, env []string) bool {
	for !isClosed(l.stop) {
		err := probe(ctx, def, env)
		if err == nil {
			return true
		}
		s.mu.Lock()
		l.detail = fmt.Sprintf("ready.%s: %v", def.Ready.Method, err)
		s.mu.Unlock()
		select {
		case <-ctx.Done():
			return false
		case <-time.After(def.Ready.Interval):
		}
	}
	return false
}

func probe(ctx context.Context, def api.Definition, env []string) error {
	ctx, cancel := context.WithTimeout(ctx, def.Ready.Timeout)
	defer cancel()
	switch def.Ready.Method {
	case api.ByTCP:
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", def.Ready.Target)
		if err != nil {
			return err
		}
		return conn.Close()
	case api.ByHTTP:
		return probeHTTP(ctx, def.Ready.Target)
	default:
		return probeCommand(ctx, def, env)
	}
}

// probeHTTP uses a bare Transport, which takes no proxy and follows no redirect.
func probeHTTP(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	return nil
}

func probeCommand(ctx context.Context, def api.Definition, env []string) error {
	cmd, err := command(ctx, def.Ready.Argv, def.Cwd, env)
	if err == nil {
		err = start(cmd)
	}
	if err != nil {
		return err
	}
	defer group.Of(cmd.Process.Pid, "").End(0, nil, nil)
	if cmd.Wait() != nil {
		return errors.New("exited with " + exitOf(cmd.ProcessState).Cause())
	}
	return nil
}
