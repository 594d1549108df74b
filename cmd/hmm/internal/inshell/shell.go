package inshell

import (
	"cmp"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"hmm/pipeline/state"
	"hmm/pipeline/term"
)

// Shell is the shell that a command is meant for. Without the integration only
// Name and Path are known.
type Shell struct {
	Name string // bash, zsh, fish or sh
	Path string
	// Line is the command line that is running, or being typed.
	Line    string
	Aliases map[string]string
	Names   []string // of functions and builtins
	Last    Command

	reply   string
	resumed chan os.Signal
}

// Command is a line that the shell has run.
type Command struct {
	Line, Dir string
	Status    int
}

// Current returns the shell that called hmm, or else SHELL. It takes what the
// integration said out of the environment: no child is meant to see it.
func Current() Shell {
	take := func(name string) string {
		defer os.Unsetenv(name)
		return os.Getenv(name)
	}
	s := Shell{
		Name: take("HMM_SHELL"), Path: take("HMM_SHELL_PATH"), Line: take("HMM_SHELL_LINE"), reply: take("HMM_SHELL_REPLY"),
		Names: strings.Fields(take("HMM_SHELL_NAMES")), Aliases: map[string]string{},
	}
	for line := range strings.SplitSeq(take("HMM_SHELL_ALIASES"), "\n") {
		if name, value, ok := strings.Cut(line, "="); ok {
			s.Aliases[name] = value
		}
	}
	if last := strings.SplitN(take("HMM_SHELL_LAST"), "\n", 3); len(last) == 3 {
		s.Last.Status, _ = strconv.Atoi(last[0])
		s.Last.Dir, s.Last.Line = last[1], strings.TrimSpace(last[2])
	}
	if s.reply != "" {
		s.resumed = make(chan os.Signal, 1)
		signal.Notify(s.resumed, syscall.SIGCONT)
	}

	login := os.Getenv("SHELL")
	switch name := filepath.Base(login); {
	case s.Name != "" && s.Name != name:
		s.Path = cmp.Or(s.Path, s.Name)
	case slices.Contains([]string{"bash", "zsh", "fish"}, name):
		s.Name, s.Path = name, cmp.Or(s.Path, login)
	case slices.Contains([]string{"sh", "dash", "ash", "ksh", "mksh"}, name):
		s.Name, s.Path = "sh", login
	default: // its syntax could not be checked
		s.Name, s.Path = "sh", "/bin/sh"
	}
	return s
}

// String names the shell and the system, for a model.
func (s Shell) String() string {
	if runtime.GOOS == "darwin" {
		return s.Name + " on macOS, with its BSD tools"
	}
	release, _ := os.ReadFile("/etc/os-release")
	for line := range strings.Lines(string(release)) {
		if name, ok := strings.CutPrefix(line, "PRETTY_NAME="); ok {
			return s.Name + " on Linux, " + strings.Trim(name, "\"'\n")
		}
	}
	return s.Name + " on Linux"
}

// Quote returns text as one word of this shell.
func (s Shell) Quote(text string) string {
	if s.Name == "fish" && strings.Contains(text, `\`) {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	return term.Quote(text)
}

// Listening reports whether the shell will take a command when hmm ends. After
// Ctrl-Z it has gone on without.
func (s Shell) Listening() bool { return s.reply != "" && len(s.resumed) == 0 }

// Alone reports whether the line is this call of hmm and no more, so that
// nothing depends on when a command runs or where its output goes.
func (s Shell) Alone() bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(s.Line), "")
	if err != nil || len(file.Stmts) != 1 {
		return err == nil && len(file.Stmts) == 0 && s.Line != "" // a # question
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(stmt.Redirs) == 0 && !stmt.Background && !stmt.Negated && len(call.Args) > 0 && call.Args[0].Lit() == "hmm"
}

// Run has the shell run a command once hmm has ended, and add the status to
// the file outcome. Where it can, the shell enters it at the next prompt, so
// that hooks, history and job control see it as typed.
func (s Shell) Run(command, outcome string) error {
	if s.Alone() {
		return s.send("enter", command, outcome)
	}
	return s.send("eval", command, outcome)
}

// Edit has the shell put a command on its next prompt line.
func (s Shell) Edit(command, outcome string) error { return s.send("edit", command, outcome) }

func (s Shell) send(verb, command, outcome string) error {
	return state.WriteFile(s.reply, verb+"\n"+outcome+"\n"+command+"\x00")
}
