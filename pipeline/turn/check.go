package turn

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"hmm/pipeline/cli"
)

// WorkspaceTable is the table of Codex's config that shapes --write.
const WorkspaceTable = "sandbox_workspace_write"

// Check refuses options that cannot work, before anything is sent or forgotten.
func (o *Options) Check() error {
	for _, setting := range o.Codex.Config {
		if err := o.checkSetting(setting); err != nil {
			return err
		}
	}
	if o.Ask && o.Mode == Danger {
		return cli.Usagef("--danger allows everything, so --ask would never ask; leave one out")
	}
	if flag := o.Codex.ExecOnly(); o.Ask && flag != "" {
		return cli.Usagef("--ask needs Codex's app-server, which does not take %s; leave one out", flag)
	}
	if o.NoStdin && o.File == "-" {
		return cli.Usagef("--file - reads stdin, and --no-stdin forbids that; leave one out")
	}
	// Codex says nothing about a missing image, and answers without it.
	return errors.Join(
		checkPaths("--cd", true, o.Dir),
		checkPaths("--add-dir", true, o.AddDirs...),
		checkPaths("--image", false, o.Images...),
		checkPaths("--output-schema", false, o.Codex.OutputSchema),
	)
}

// checkSetting keeps -c from becoming a second, quiet way to grant permissions.
func (o *Options) checkSetting(setting string) error {
	key, _, ok := strings.Cut(setting, "=")
	if !ok {
		return cli.Usagef("--config %s: expected KEY=VALUE", setting)
	}
	path := strings.Split(strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "").Replace(key), ".")
	name := path[0]
	switch {
	case name == WorkspaceTable && o.LocalMode() == Write:
		return nil
	case name == "profiles" && len(path) > 2:
		name = path[2]
	case name == "profiles": // the keys are in the value
		name = setting
	}
	for _, word := range []string{"sandbox", "permission", "approval"} {
		if strings.Contains(name, word) {
			return cli.Usagef("--config %s would change what the turn may do; use --write or --danger for that", strings.TrimSpace(key))
		}
	}
	return nil
}

func checkPaths(flag string, wantDir bool, paths ...string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			return fmt.Errorf("%s %s: %w", flag, path, cli.Reason(err))
		case wantDir && !info.IsDir():
			return fmt.Errorf("%s %s: not a directory", flag, path)
		case !wantDir && info.IsDir():
			return fmt.Errorf("%s %s: is a directory", flag, path)
		}
	}
	return nil
}

// CheckHost refuses what ssh would take for an option, or for more than a host.
func CheckHost(host string) error {
	if host == "" || host[0] == '-' || strings.ContainsFunc(host, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return fmt.Errorf("%q is not a host; give HOST or USER@HOST, and keep ssh's options in ~/.ssh/config", host)
	}
	return nil
}

// AbsDir returns the absolute directory that the turn works in.
func (o *Options) AbsDir() (string, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return "", fmt.Errorf("cannot find the current directory (%w); cd somewhere else", err)
	}
	return dir, nil
}
