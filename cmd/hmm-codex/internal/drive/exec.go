package drive

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hmm/cmd/hmm-codex/internal/codex"
)

// exec runs the turn through `codex exec --json`, whose lines pass through unchanged.
func (j *job) exec(ctx context.Context) error {
	images, cleanup, err := imagePaths(j.Images)
	defer cleanup()
	if err != nil {
		return err
	}
	return j.supervise(ctx, j.execArgs(images), func(_ context.Context, p *codex.Process) handler {
		go func() {
			_, _ = io.WriteString(p.Stdin, j.Message) // a Codex that does not read it says why
			_ = p.Stdin.Close()
		}()
		return j.relay.forward
	})
}

// execArgs puts every flag before `resume`, which rejects half of them.
func (j *job) execArgs(images []string) []string {
	args := []string{"exec", "--json", "--skip-git-repo-check", "--cd", j.Workspace}
	add := func(flag, value string) { args = appendFlag(args, flag, value) }
	enable := func(flag string, on bool) {
		if on {
			args = append(args, flag)
		}
	}
	c := j.Codex
	add("--model", j.Model)
	add("--profile", c.Profile)
	args = append(args, j.settings()...)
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
	if j.Resume != "" {
		args = append(args, "resume", j.Resume)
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
