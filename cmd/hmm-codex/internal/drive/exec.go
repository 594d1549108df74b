package drive

import (
	"cmp"
	"context"
	"io"

	"hmm/cmd/hmm-codex/internal/codex"
)

// exec runs the turn through `codex exec --json`, whose lines pass through unchanged.
func (j *job) exec(ctx context.Context) error {
	var files standIns
	defer files.remove()
	images, imageErr := files.images(j.Images)
	schema, schemaErr := files.schema(j.Codex.OutputSchema, j.schema)
	if err := cmp.Or(imageErr, schemaErr); err != nil {
		return err
	}
	return j.supervise(ctx, j.execArgs(images, schema), func(_ context.Context, p *codex.Process) handler {
		go func() {
			_, _ = io.WriteString(p.Stdin, j.Message) // a Codex that does not read it says why
			_ = p.Stdin.Close()
		}()
		return j.relay.forward
	})
}

// execArgs puts every flag before `resume`, which rejects half of them.
func (j *job) execArgs(images []string, schema string) []string {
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
	add("--output-schema", schema)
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
