package setup

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Shell is the person's shell, and how hmm's integration is loaded into it.
type Shell struct{ Name, RC, Line string }

// UserShell reads SHELL. RC is empty for a shell that has no integration.
func UserShell() Shell {
	s, home := Shell{Name: filepath.Base(os.Getenv("SHELL"))}, os.Getenv("HOME")
	s.Line = `eval "$(hmm --init ` + s.Name + `)"`
	switch {
	case !filepath.IsAbs(home):
	case s.Name == "bash":
		s.RC = filepath.Join(home, ".bashrc")
	case s.Name == "zsh":
		s.RC = filepath.Join(cmp.Or(os.Getenv("ZDOTDIR"), home), ".zshrc")
	case s.Name == "fish":
		s.RC, s.Line = filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "fish/config.fish"), "hmm --init fish | source"
	}
	return s
}

// Integrated reports whether the rc file loads the integration.
func (s Shell) Integrated() bool {
	text, _ := os.ReadFile(s.RC)
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, "hmm --init") && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return true
		}
	}
	return false
}

func (s Shell) integrate() error {
	if err := os.MkdirAll(filepath.Dir(s.RC), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(s.RC, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString("\n" + s.Line + "\n")
	return cmp.Or(err, f.Close())
}
