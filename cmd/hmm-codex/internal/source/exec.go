package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/pipeline/cli"
	"hmm/pipeline/event"
)

// lingerLimit is how long Codex may take to exit after its turn has closed.
const lingerLimit = 5 * time.Second

// exec runs the turn through `codex exec --json`, whose lines pass through unchanged.
func (j *job) exec(ctx context.Context) error {
	images, cleanup, err := imagePaths(j.Images)
	defer cleanup()
	if err != nil {
		return err
	}
	return j.supervise(ctx, j.execArgs(images), func(p *codex.Process) func(*event.Event) error {
		go func() {
			_, _ = io.WriteString(p.Stdin, j.message) // a Codex that does not read it says why
			_ = p.Stdin.Close()
		}()
		return j.relay.forward
	})
}

// supervise runs Codex to its end, giving each line to the handler that begin
// returns. An error from that, or the end of ctx, stops Codex.
func (j *job) supervise(ctx context.Context, args []string, begin func(*codex.Process) func(*event.Event) error) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	p, err := j.binary.Start(ctx, j.tether, args)
	if err != nil {
		return err
	}
	j.relay.stderr = p.Stderr
	handle := begin(p)

	var linger *time.Timer
	for batch := range p.Lines {
		for i := range batch.Events {
			if err := handle(&batch.Events[i]); err != nil {
				abort(err)
			}
		}
		if j.relay.closed != "" && linger == nil {
			linger = time.AfterFunc(lingerLimit, p.Stop)
		}
	}
	status := p.Wait()
	j.relay.diagnostics()
	switch {
	case j.relay.closed != "" && (status == 0 || ctx.Err() != nil || linger != nil && !linger.Stop()):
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
	switch {
	case unknown:
		return cli.Errorf(max(status, 1), "this Codex is too old: it does not know %s; update it with `%s`", flag, codex.Install)
	case lastError != "":
		return cli.Errorf(max(status, 1), "%s", lastError)
	case status == 0:
		return errors.New("Codex exited without finishing the turn; ask again") //nolint:staticcheck // a name
	case stderr == "":
		return cli.Errorf(status, "Codex exited with status %d and gave no reason; run codex by itself to check it", status)
	default:
		return cli.Errorf(status, "Codex exited with status %d: %s", status, stderr)
	}
}

// execArgs puts every flag before `resume`, which rejects half of them.
func (j *job) execArgs(images []string) []string {
	args := []string{"exec", "--json", "--skip-git-repo-check", "--cd", j.dir}
	add := func(flag string, values ...string) {
		for _, value := range values {
			switch {
			case strings.HasPrefix(value, "-"):
				args = append(args, flag+"="+value)
			case value != "":
				args = append(args, flag, value)
			}
		}
	}
	enable := func(flag string, on bool) {
		if on {
			args = append(args, flag)
		}
	}
	c := j.Codex
	add("--model", j.Model)
	add("--profile", c.Profile)
	add("--config", j.plan.Config...)
	add("--enable", c.Enable...)
	add("--disable", c.Disable...)
	enable("--oss", c.OSS)
	add("--local-provider", c.LocalProvider)
	add("--output-schema", c.OutputSchema)
	enable("--strict-config", c.StrictConfig)
	enable("--ignore-user-config", c.IgnoreUserConfig)
	enable("--ignore-rules", c.IgnoreRules || j.plan.DropRules || j.plan.NoRules)
	enable("--ephemeral", j.Once)
	for _, image := range images {
		args = append(args, "--image="+image) // as two words, it would take all that follows
	}
	args = append(args, j.plan.Args()...)
	if j.resume != "" {
		args = append(args, "resume", j.resume)
	}
	return append(args, "-")
}

// imagePaths returns paths that Codex reads as meant. It splits a path at each
// comma, so such a file is given through a link.
func imagePaths(images []string) (paths []string, cleanup func(), err error) {
	links := ""
	cleanup = func() { _ = os.RemoveAll(links) }
	for i, image := range images {
		path, err := filepath.Abs(image)
		if err == nil && strings.Contains(path, ",") {
			if links == "" {
				links, err = os.MkdirTemp("", "hmm-")
			}
			link := filepath.Join(links, strconv.Itoa(i)+"-"+strings.ReplaceAll(filepath.Base(path), ",", "_"))
			if err == nil {
				path, err = link, os.Symlink(path, link)
			}
		}
		if err != nil {
			return nil, cleanup, fmt.Errorf("--image %s: %w", image, err)
		}
		paths = append(paths, path)
	}
	return paths, cleanup, nil
}
