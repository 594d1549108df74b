package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"hmm/cmd/hmm-agent/internal/child"
	"hmm/pipeline"
	"hmm/pipeline/clip"
)

// probe tries the sandbox out: a container or a security module can forbid one that is installed.
func (s *Sandbox) probe(ctx context.Context) error {
	cmd, release, err := s.Command("/bin/sh", "-c", ":")
	if err != nil {
		return err
	}
	defer release()
	said := &clip.Buffer{Limit: 500}
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, []string{}, said
	status, err := child.Run(ctx, cmd, pipeline.Tether{}, 30*time.Second)
	if err == nil && status != 0 {
		err = errors.New(cmp.Or(strings.TrimSpace(said.String()), fmt.Sprint("status ", status)))
	}
	return err
}
