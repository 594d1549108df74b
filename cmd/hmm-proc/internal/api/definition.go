package api

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// DefaultGrace is the time from TERM to KILL where a definition names none.
const DefaultGrace = 10 * time.Second

// DefaultTimeout is how long a call waits for readiness, a match or an exit.
const DefaultTimeout = 30 * time.Second

// Policy says what follows when a process fails.
type Policy string

// The policies.
const (
	Never     Policy = "never"
	OnFailure Policy = "on-failure"
)

// Method is a kind of readiness check. The empty one is no check.
type Method string

// The methods, by their keys in a manifest.
const (
	ByMatch Method = "match"
	ByExec  Method = "exec"
	ByHTTP  Method = "http"
	ByTCP   Method = "tcp"
	ByExit  Method = "exit"
)

// Check says when a process is ready.
type Check struct {
	Method            Method
	Target            string   // the pattern, URL or address
	Argv              []string // for ByExec
	Timeout, Interval time.Duration
}

// Definition says how to run a process. It holds no environment value, so it can be stored.
type Definition struct {
	Name     string
	Manifest string // empty for a process that `run` defined
	Argv     []string
	Cwd      string
	After    []string
	Restart  Policy
	Grace    time.Duration
	TTY      bool
	Ready    Check
	// EnvDigest changes with what the manifest and its files put in the environment.
	EnvDigest string
}

// AdHoc returns the definition of a process that no manifest declares.
func AdHoc(name string, argv []string, cwd string, tty bool) Definition {
	return Definition{Name: name, Argv: argv, Cwd: cwd, TTY: tty, Restart: Never, Grace: DefaultGrace}
}

// Check refuses a definition that cannot be run.
func (d Definition) Check() error {
	if len(d.Argv) == 0 || d.Argv[0] == "" || d.Ready.Method == ByExec && len(d.Ready.Argv) == 0 {
		return BadRequest.Errorf("%s: expected a program to run", d.Name)
	}
	if !utf8.ValidString(strings.Join(d.Argv, " ") + " " + d.Cwd) {
		return BadRequest.Errorf("%s: its command line and folder must be UTF-8", d.Name)
	}
	if d.Ready.Method == ByMatch {
		if pattern, err := Pattern(d.Ready.Target); pattern == nil {
			return cmp.Or(err, BadRequest.Errorf("%s: ready.match is empty", d.Name))
		}
	}
	return CheckName(d.Name)
}

// Changes names the fields in which other would run differently.
func (d Definition) Changes(other Definition) (fields []string) {
	note := func(field string, same bool) {
		if !same {
			fields = append(fields, field)
		}
	}
	a, b := d.Ready, other.Ready
	note("argv", slices.Equal(d.Argv, other.Argv))
	note("cwd", d.Cwd == other.Cwd)
	note("env", d.EnvDigest == other.EnvDigest)
	note("ready", a.Method == b.Method && a.Target == b.Target && slices.Equal(a.Argv, b.Argv))
	note("restart", d.Restart == other.Restart)
	note("stop_grace", d.Grace == other.Grace)
	note("tty", d.TTY == other.TTY)
	return fields
}

// Variable is one change to an environment.
type Variable struct {
	Name, Value string
	Unset       bool
}

// Spec is a Definition with what it takes to launch it.
type Spec struct {
	Definition
	// Env goes on top of the request's environment.
	Env []Variable
	// Again asks for the environment of the last launch, if the definition is still the same.
	Again bool
}

// CheckName refuses what cannot name a process. A name is also a file name.
func CheckName(name string) error {
	const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	if name == "" || len(name) > 64 || !strings.Contains(alphanumeric, name[:1]) || strings.Trim(name, alphanumeric+"._-") != "" {
		return BadRequest.Errorf("%.80q is not a process name: use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit", name)
	}
	return nil
}

// Pattern compiles a regular expression that is to be tried on lines. The empty one gives nil.
func Pattern(expression string) (*regexp.Regexp, error) {
	if expression == "" {
		return nil, nil
	}
	if len(expression) > 4096 {
		return nil, BadRequest.Errorf("match is longer than 4096 bytes")
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, BadRequest.Errorf("match: %v", err)
	}
	return pattern, nil
}
