// Package shell judges a shell command without running it: whether it only
// reads, changes things, or destroys them.
//
// The two directions are not equally strong. Reads is granted by list, to a
// small subset of sh, and errs towards refusing. Destructive and Catastrophic
// are recognised by list: they catch mistakes, and a determined spelling gets
// past them as Changes. Neither is a sandbox.
package shell

import (
	"fmt"
	"strings"
)

// Class says what a command may do. A greater class is worse.
type Class int

// The classes.
const (
	Reads        Class = iota // known to only read
	Changes                   // anything else, including what cannot be judged
	Destructive               // deletes or overwrites data, or kills processes
	Catastrophic              // wipes a system, a home or a disk, or takes the machine down
)

func (c Class) String() string {
	switch c {
	case Reads:
		return "reads"
	case Changes:
		return "changes"
	case Destructive:
		return "destructive"
	case Catastrophic:
		return "catastrophic"
	default:
		return fmt.Sprintf("Class(%d)", int(c))
	}
}

// Verdict is the judgement of one command. Part and Reason quote the command,
// so they need term.Safe before they reach a terminal.
type Verdict struct {
	Class  Class
	Part   string // the offending part as written; empty for Reads
	Reason string // one sentence to act on; empty for Reads

	// Script is what to hand to a POSIX sh. For Reads it is written afresh from
	// what was judged, and for the other classes it is the command as given.
	// It is empty when the command does not parse or is past a limit: nothing
	// can be ruled out then, not even a catastrophe.
	Script string
}

// Checker judges commands. It is safe for concurrent use, and its zero value
// knows only the built-in list.
type Checker struct {
	extra ruleSet
}

// NewChecker returns a Checker whose read-only list is extended by the given
// entries, in the syntax that data/README.md describes. No entry can clear a
// command that is known to be destructive.
func NewChecker(extra []string) (*Checker, error) {
	c := &Checker{extra: ruleSet{}}
	for _, entry := range extra {
		if err := c.extra.add(strings.Fields(entry)); err != nil {
			return nil, fmt.Errorf("read-only entry %q: %w", entry, err)
		}
	}
	return c, nil
}

// Judge classifies a command. It does not know the working directory, so
// `rm -rf *` is Catastrophic only after a cd to a vital folder.
func (c *Checker) Judge(command string) Verdict {
	found := survey(command)
	v := found.harm()
	switch {
	case found.err != nil:
		if v.Class < Destructive {
			v = Verdict{Class: Changes, Part: excerpt(command), Reason: fmt.Sprintf("It cannot be judged: %v.", found.err)}
		}
		return v
	case v.Class < Destructive:
		script, no := c.rewrite(command, found.file)
		if no == nil {
			return Verdict{Class: Reads, Script: script}
		}
		v = Verdict{Class: Changes, Part: no.part, Reason: no.reason}
	}
	v.Script = command
	return v
}

// refusal says why something is not known to only read.
type refusal struct {
	part, reason string
}

func refuse(format string, values ...any) *refusal {
	return &refusal{reason: fmt.Sprintf(format, values...)}
}

// excerpt shortens text that is quoted back.
func excerpt(s string) string {
	const most = 80
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}
