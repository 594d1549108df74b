package tools

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/ops"
	"hmm/pipeline/ask"
	"hmm/pipeline/event"
	"hmm/pipeline/project"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
)

// Guard decides what a call may do. In a turn Codex approves every call, so
// nothing else stands between the model and a process outside the sandbox.
type Guard struct {
	// Mode is empty for a client other than hmm, which does its own asking.
	Mode turn.Mode
	// Project is that of a call that names none, and all that --write covers.
	Project   project.Project
	AskSocket string
}

func (g Guard) permit(ctx context.Context, p *ops.Plan) error {
	if g.Mode == "" || g.Mode == turn.Danger || p.Op.Reads() {
		return nil
	}
	var target api.Process
	if p.Op == api.Input || p.Op == api.Signal {
		var err error
		if target, err = p.Current(ctx, p.Names[0]); err != nil {
			return err
		}
		if p.PID = target.PID; p.PID == 0 {
			return api.NotRunning.Errorf("%s is not running; its state is %s", target.Name, target.State)
		}
	}

	flag, reason := "--ask", ""
	switch {
	case runs(p.Op):
		reason = "these processes run outside the sandbox"
	case p.Op == api.Signal && target.Restart == api.OnFailure: // else --write could edit its code, and have that run
		reason = "if it dies of the signal, it is launched again outside the sandbox"
	case p.Root != g.Project.Root:
		reason = "it belongs to another project"
	case g.Mode == turn.Write:
		return nil
	default:
		flag, reason = "--write", "this turn is read-only"
	}
	if g.AskSocket == "" {
		return api.Refused.Errorf("%s is not allowed: %s. The person can ask again with `hmm %s …`, or type `%s`", p.Op, reason, flag, g.byHand(p))
	}
	question := question(p, target)
	question.Reason = reason
	if p.Root != g.Project.Root {
		question.Place = cmp.Or(p.Root, "the global scope")
	}
	if ask.Socket(g.AskSocket)(ctx, question) != ask.Yes {
		return api.Refused.Errorf("the person did not allow %s; do not try it another way. They can type `%s`", p.Op, g.byHand(p))
	}
	return nil
}

// byHand returns the command that does what the plan would.
func (g Guard) byHand(p *ops.Plan) string {
	words := []string{"hmm", "/proc", string(p.Op)}
	if p.Root == "" {
		words = append(words, "--global")
	} else if p.Root != g.Project.Root {
		words = append(words, "--project", p.Root)
	}
	if p.Manifest != nil && p.Manifest.Path != g.Project.Manifest() {
		words = append(words, "--file", p.Manifest.Path)
	}
	if p.Op != api.Up || len(p.Names) < len(p.Manifest.Specs) {
		words = append(words, p.Names...)
	}
	switch p.Op {
	case api.Signal:
		words = append(words, unix.SignalName(p.Signal))
	case api.Input:
		words = append(words, "--text", "TEXT")
	}
	return term.QuoteAll(words...)
}

func question(p *ops.Plan, target api.Process) event.Approval {
	switch {
	case p.Op.Launches():
		verb := "start"
		if p.Op == api.Restart {
			verb = "restart"
		}
		return event.Approval{Action: verb + " outside the sandbox", Subject: launches(p)}
	case p.Op == api.Input:
		return event.Approval{Action: "type into " + target.Name, Subject: strconv.Quote(string(p.Data)) + "\ninto: " + commandLine(target.Argv...)}
	case p.Op == api.Signal:
		return event.Approval{Action: "send " + unix.SignalName(p.Signal) + " to " + target.Name, Subject: commandLine(target.Argv...)}
	case p.Op == api.Down:
		return event.Approval{Action: "stop", Subject: "every process of " + commandLine(cmp.Or(p.Root, ops.Global))}
	}
	return event.Approval{Action: string(p.Op), Subject: strings.Join(p.Names, ", ")}
}

// launches spells out all that a plan would run. A variable can run code too, as
// NODE_OPTIONS does, so the manifest's are shown. Of a dotenv file, where secrets
// are kept, only the names are.
func launches(p *ops.Plan) string {
	var b strings.Builder
	for _, spec := range p.Specs {
		fmt.Fprintf(&b, "%s: %s\n  in: %s\n", spec.Name, commandLine(spec.Argv...), commandLine(spec.Cwd))
		for _, v := range spec.Env {
			if v.Unset {
				fmt.Fprintf(&b, "  without: %s\n", v.Name)
			} else {
				fmt.Fprintf(&b, "  with: %s=%s\n", v.Name, commandLine(v.Value))
			}
		}
		switch check := spec.Ready; check.Method {
		case api.ByExec:
			fmt.Fprintf(&b, "  runs until ready: %s\n", commandLine(check.Argv...))
		case api.ByHTTP, api.ByTCP:
			fmt.Fprintf(&b, "  calls until ready: %s\n", commandLine(check.Target))
		}
		if spec.Restart == api.OnFailure {
			b.WriteString("  runs again if it fails\n")
		}
	}
	for _, file := range p.EnvFiles {
		fmt.Fprintf(&b, "variables from %s:", commandLine(file.Path))
		for _, v := range file.Variables {
			b.WriteString(" " + v.Name)
		}
		b.WriteString("\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// commandLine stays on one line, so that an argument cannot pose as the lines around it.
func commandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = term.Quote(word)
		if strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsPrint(r) }) {
			escaped := strconv.Quote(word)
			quoted[i] = "$'" + strings.ReplaceAll(escaped[1:len(escaped)-1], "'", `\'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
