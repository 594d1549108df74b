// Package offer checks a suggested command without running it, and asks the
// person what to do with it.
package offer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"hmm/cmd/hmm/internal/inshell"
	"hmm/pipeline/cli"
	"hmm/pipeline/saved"
	"hmm/pipeline/shell"
)

// Policy is the person's lists of commands.
type Policy struct{ Blocked, Allowed []string }

// Declare adds the flags to g.
func (p *Policy) Declare(g *cli.Group) {
	g.Strings(&p.Blocked, "--blocked-commands COMMAND", "Never offer a command that matches this one").Setting()
	g.Strings(&p.Allowed, "--allowed-commands COMMAND", "Offer only commands that match one of these").Setting()
}

// Check refuses an entry that could never match, and so would block nothing.
func (p *Policy) Check() error {
	for _, pattern := range slices.Concat(p.Blocked, p.Allowed) {
		if err := shell.Parse(pattern, "bash"); err != nil {
			return cli.Usagef("blocked_commands and allowed_commands hold commands, and %q does not parse: %w", pattern, err)
		}
	}
	return nil
}

// Checker checks commands that are meant for a shell, or with Host for that machine.
type Checker struct {
	Policy
	Shell inshell.Shell
	Host  string
}

// Report is what is known about a command.
type Report struct {
	shell.Verdict
	// Command is what was checked, and Line is what the shell is to run.
	Command, Line string
	Syntax        error // why it does not parse
	Refusal       error // why the policy forbids it
	Missing       []string
	Programs      []string
}

// Dangerous reports whether harm was found, or cannot be ruled out.
func (r Report) Dangerous() bool { return r.Class >= shell.Destructive || r.Script == "" }

// Check examines a command.
func (c Checker) Check(ctx context.Context, command string) Report {
	r := Report{Command: command, Line: command}
	judged := command
	if c.Host != "" {
		r.Line = "ssh -t " + c.Shell.Quote(c.Host) + " " + c.Shell.Quote(command)
		r.Syntax = shell.Parse(command, "bash")
	} else {
		r.Syntax, judged = c.parse(ctx, command), c.asSh(command)
	}
	// An alias may add harm, or hide from the lists what is plainly written.
	spellings := []string{judged}
	if expanded := c.Expand(judged); expanded != judged {
		spellings = append(spellings, expanded)
	}
	for i, spelling := range spellings {
		if v := new(shell.Checker).Judge(spelling); i == 0 || v.Class > r.Class || v.Script == "" {
			r.Verdict = v
		}
		if part, blocked := shell.Match(spelling, c.Blocked); blocked {
			r.Refusal = fmt.Errorf("blocked_commands forbids `%s`", part)
		}
	}
	if r.Class == shell.Reads && judged != command {
		r.Class, r.Reason = shell.Changes, "It uses syntax that only fish has."
	}
	if part, ok := shell.AllMatch(judged, c.Allowed); len(c.Allowed) > 0 && !ok && r.Refusal == nil {
		r.Refusal = fmt.Errorf("allowed_commands does not cover `%s`", part)
	}
	if len(c.Blocked) > 0 && r.Script == "" && r.Syntax == nil && r.Refusal == nil {
		r.Refusal = errors.New("it cannot be compared with blocked_commands")
	}
	if r.Programs = shell.Programs(judged); c.Host == "" {
		r.Missing = slices.DeleteFunc(slices.Clone(r.Programs), c.exists)
	}
	return r
}

func (c Checker) asSh(command string) string {
	if c.Shell.Name == "fish" {
		return fishAsSh(command)
	}
	return command
}

// parse asks zsh and fish themselves: the library knows a part of the one, and none of the other.
func (c Checker) parse(ctx context.Context, command string) error {
	var cmd *exec.Cmd
	switch c.Shell.Name {
	case "zsh":
		cmd = exec.CommandContext(ctx, c.Shell.Path, "--no-rcs", "--no-exec")
	case "fish":
		cmd = exec.CommandContext(ctx, c.Shell.Path, "--no-config", "--no-execute")
	default:
		return shell.Parse(command, c.Shell.Name)
	}
	cmd.Stdin = strings.NewReader(command + "\n")
	said, err := cmd.CombinedOutput()
	if first, _, _ := bytes.Cut(said, []byte("\n")); err != nil && len(first) > 0 {
		return errors.New(string(first))
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil // zsh gives `! true` its status even so
	}
	return err
}

func (c Checker) exists(program string) bool {
	_, aliased := c.Shell.Aliases[program]
	return aliased || slices.Contains(c.Shell.Names, program) || Installed(program) ||
		c.Shell.Name == "fish" && slices.Contains(fishBuiltins, program)
}

// Installed reports whether a program is a file that can be run.
func Installed(program string) bool {
	_, err := exec.LookPath(saved.ExpandHome(program))
	return err == nil || errors.Is(err, exec.ErrDot)
}
