package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// profile refuses the network, Unix sockets and the system's services by not naming them.
const profile = `(version 1)
(deny default)
(allow file-read* process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
`

// Sandbox is a way of confining commands that has been seen to work here.
type Sandbox struct {
	denials []string
	dir     string
	rules   []rule
}

// Enter has nothing to do here.
func Enter() {}

// New returns the sandbox, or the reason why there is none.
func New(ctx context.Context, p Policy) (*Sandbox, error) {
	s := &Sandbox{[]string{"operation not permitted"}, p.Dir, p.rules()}
	return s, s.probe(ctx)
}

// Command returns a confined command, and what to call once it has ended.
func (s *Sandbox) Command(argv ...string) (cmd *exec.Cmd, release func(), err error) {
	var rules strings.Builder
	var paths []string
	for i, r := range s.rules {
		// As a parameter, a path needs no quoting.
		paths = append(paths, fmt.Sprintf("-DP%d=%s", i, r.path))
		if r.open {
			fmt.Fprintf(&rules, "(allow file-write* (subpath (param \"P%d\")))\n(deny file-write-unlink (literal (param \"P%[1]d\")))\n", i)
		} else {
			fmt.Fprintf(&rules, "(deny file-write* (subpath (param \"P%d\")))\n", i)
		}
	}
	args := slices.Concat([]string{"-p", profile + rules.String()}, paths, []string{"--"}, argv)
	return exec.Command("/usr/bin/sandbox-exec", args...), func() {}, nil
}
