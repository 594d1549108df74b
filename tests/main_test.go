// Package tests uses hmm's executables as a person or a script would.
package tests

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hmm/tests/internal/rig"
)

var build rig.Build

func TestMain(m *testing.M) {
	var err error
	status := 1
	if build, err = rig.NewBuild(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(build.Dir)
	os.Exit(status)
}

// onEachCodex runs a test against both versions of the real Codex.
func onEachCodex(t *testing.T, test func(t *testing.T, w *rig.World, version string)) {
	t.Parallel()
	for _, version := range []string{rig.NewCodex, rig.OldCodex} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, build.Real(t, version), version)
		})
	}
}

// onEachCodexWay runs a test on both versions, through both transports. hmm
// streams only to a terminal, so for the app-server its source is a wrapper that insists.
func onEachCodexWay(t *testing.T, test func(t *testing.T, w *rig.World, version string)) {
	t.Parallel()
	t.Run("exec", func(t *testing.T) { onEachCodex(t, test) })
	t.Run("app-server", func(t *testing.T) {
		onEachCodex(t, func(t *testing.T, w *rig.World, version string) {
			w.Write("../libexec/hmm-codex", "#!/bin/sh\nexec '"+build.Bin+"/hmm-codex' --stream \"$@\"\n")
			w.Run("chmod +x ../libexec/hmm-codex")
			w.Env = append(w.Env, "HMM_LIBEXEC="+w.Path("../libexec"))
			test(t, w, version)
		})
	})
}

// TestScripts runs testdata/script against the fake codex, whose folder is $WORK/fake.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars,
				"PATH="+build.Bin+":"+build.Fake+":"+os.Getenv("PATH"), "HOME="+filepath.Join(env.WorkDir, "home"),
				"FAKE_CODEX="+filepath.Join(env.WorkDir, "fake"), "BIN="+build.Bin, "ROOT="+rig.Root(),
				"LOGS="+filepath.Join(rig.Root(), "tests/testdata/logs"), "GORACE=atexit_sleep_ms=0 halt_on_error=1")
			return os.MkdirAll(filepath.Join(env.WorkDir, "fake"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits STATUS PROGRAM ARG... is exec for a program that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		failure, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = strconv.Itoa(failure.ExitCode())
	}
	if status != args[0] {
		ts.Fatalf("status %s, want %s", status, args[0])
	}
}
