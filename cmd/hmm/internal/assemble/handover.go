package assemble

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"hmm/pipeline"
	"hmm/pipeline/cli"
)

// become replaces hmm with a program, whose status and signals are then simply its own.
func become(s pipeline.Stage) error {
	for _, variable := range s.Env {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	err := syscall.Exec(s.Path, append([]string{s.Path}, s.Args...), os.Environ())
	return cli.Errorf(cli.StatusMissing, "cannot start %s: %w", s.Path, err)
}

func becomeStage(name string, argv cli.Argv, args ...string) error {
	argv.Args = append(argv.Args, args...)
	stage, err := pipeline.Find(name, argv)
	if err != nil {
		return err
	}
	return become(stage)
}

// askSession returns what a command of hmm-session prints.
func (c *call) askSession(ctx context.Context, args ...string) (string, error) {
	stage, err := pipeline.Find("hmm-session", c.keyArgs())
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, stage.Path, append(stage.Args, args...)...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), stage.Env...), c.Err
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = cli.Exit(max(exit.ExitCode(), cli.StatusFailed))
	}
	return string(output), err
}
