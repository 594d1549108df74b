package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"hmm/pipeline/cli"
	"hmm/pipeline/clip"
	"hmm/pipeline/remote"
	"hmm/pipeline/term"
)

// maxOutput is what the model gets of one command, a little under what Codex would cut it to.
const maxOutput = 24 << 10

// wrapper runs a script on the host. sshd does not end a command whose client
// has gone, so a watcher does, when stdin closes: the whole process group if
// this sh leads one, as it does under sshd, and else the command alone. It is
// one group in braces, so that sh has read all of it before any of it runs.
const wrapper = `{ echo; echo ` + remote.Started + `
exec 3<&0
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin GIT_OPTIONAL_LOCKS=0 sh -c %s </dev/null 2>&1 3<&- &
job=$!
{ read -r _ <&3; trap '' TERM; kill -TERM -$$ || { kill $job; exit; }; sleep 2; kill -KILL -$$; } >/dev/null 2>&1 &
watcher=$!
wait $job; status=$?
kill $watcher
exit $status; } 2>/dev/null
`

// run returns the tool's text for a script, and whether it failed.
func (s *server) run(ctx context.Context, script string) (text string, failed bool) {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	ctx, cancel := cli.WithTimeout(ctx, s.Timeout)
	defer cancel()

	cmd := remote.Shell(ctx, s.host, s.socket, false)
	output, said := clip.Buffer{Limit: maxOutput}, clip.Buffer{Limit: 2048}
	stdout, collect := io.Pipe()
	cmd.Stdout, cmd.Stderr = collect, &said
	stdin, err := cmd.StdinPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		return "ssh cannot start: " + err.Error(), true
	}
	go func() {
		_, _ = fmt.Fprintf(stdin, wrapper, term.Quote(script)) // an ssh that has failed says why
		_ = cmd.Wait()
		_ = collect.Close()
	}()
	lines, started := bufio.NewReader(stdout), false
	for err == nil && !started {
		var line string
		line, err = lines.ReadString('\n')
		started = line == remote.Started+"\n"
	}
	_, _ = lines.WriteTo(&output)

	switch code := cmd.ProcessState.ExitCode(); {
	case ctx.Err() != nil && code != 0:
		return fmt.Sprintf("%s\nStopped after %s, the limit of --remote-timeout.", output.String(), s.Timeout), true
	case !started:
		return "The connection to " + s.host + " failed: " + strings.TrimSpace(said.String()), true
	case code == 255: // the command's own, or ssh's
		return remote.Exited(code, output.String()+said.String()), true
	default:
		return remote.Exited(code, output.String()), code != 0
	}
}
