package command

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/ops"
	"hmm/pipeline/cli"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

const schemaVersion = 1

// document is a line of --json about a whole reply.
type document struct {
	SchemaVersion int       `json:"schema_version"`
	Version       string    `json:"version,omitempty"`
	BuildTime     time.Time `json:"build_time,omitzero"`
	api.Reply
}

type resultLine struct {
	SchemaVersion int `json:"schema_version"`
	api.Result
}

type eventLine struct {
	SchemaVersion int `json:"schema_version"`
	api.Event
}

func write(f *os.File, text string) error {
	_, err := f.WriteString(text)
	return cli.WriteError(err)
}

func writeJSON[T any](f *os.File, v T) error {
	text, err := table.JSONLine(v)
	return cmp.Or(err, write(f, text))
}

func (c *call) printJSON(d document) error {
	d.SchemaVersion = schemaVersion
	return writeJSON(c.std.Out, d)
}

func (c *call) warn(format string, args ...any) {
	_, _ = fmt.Fprintln(c.std.Err, "hmm-proc: "+term.Safe(fmt.Sprintf(format, args...)))
}

// report prints a reply, and returns its status.
func (c *call) report(op api.Op, reply api.Reply) error {
	var err error
	if c.json {
		err = c.reportJSON(reply)
	} else {
		err = c.reportText(op, reply)
	}
	if status := reply.Status(); err == nil && status != 0 {
		return cli.Exit(status)
	}
	return err
}

func (c *call) reportJSON(reply api.Reply) (err error) {
	if reply.Results == nil && reply.Events == nil {
		return c.printJSON(document{Reply: reply})
	}
	for _, result := range reply.Results {
		err = cmp.Or(err, writeJSON(c.std.Out, resultLine{schemaVersion, result}))
	}
	for _, event := range reply.Events {
		err = cmp.Or(err, writeJSON(c.std.Out, eventLine{schemaVersion, event}))
	}
	return err
}

func (c *call) reportText(op api.Op, reply api.Reply) error {
	if reply.Warning != "" {
		c.warn("warning: %s", reply.Warning)
	}
	for _, p := range reply.Incomplete {
		c.warn("warning: %s in %s may listen there too: %s", p.Name, scope(p), p.Ports.Diagnostic)
	}
	switch op {
	case api.Status, api.List:
		return c.printProcesses(reply.Processes)
	case api.Wait:
		return c.printWait(reply)
	case api.Events:
		return printTable(c, reply.Events, []column[api.Event]{
			{"TIME", func(e api.Event) string { return e.Time.Local().Format(time.DateTime) }},
			{"NAME", func(e api.Event) string { return e.Name }},
			{"EVENT", func(e api.Event) string { return e.Kind }},
			{"DETAIL", func(e api.Event) string { return e.Detail }},
		})
	case api.Input, api.Signal:
		return nil
	}
	if len(reply.Results) == 0 {
		return nil
	}
	return printTable(c, reply.Results, []column[api.Result]{
		{"NAME", func(r api.Result) string { return r.Name }},
		{"OUTCOME", func(r api.Result) string { return string(r.Outcome) }},
		{"DETAIL", detail},
	})
}

type column[T any] struct {
	title string
	cell  func(T) string
}

func printTable[T any](c *call, items []T, columns []column[T]) error {
	heads, rows := make([]table.Column, len(columns)), make([][]string, len(items))
	for i, col := range columns {
		heads[i] = table.Column{Title: col.title, Align: table.Left}
		for j, item := range items {
			rows[j] = append(rows[j], col.cell(item))
		}
	}
	return table.Print(c.std.Out, term.Auto.Palette(c.std.Out), heads, rows)
}

func detail(r api.Result) string {
	switch {
	case r.Outcome == api.ExitedBeforeReady:
		return strings.TrimPrefix(r.Message+"; see `hmm-proc logs "+r.Name+"`", "; ")
	case r.Message != "" || r.Process == nil || r.Process.PID == 0:
		return r.Message
	}
	return strings.TrimSuffix("pid "+strconv.Itoa(r.Process.PID)+", "+r.Process.Readiness, ", ")
}

func (c *call) printProcesses(all []api.Process) error {
	type col = column[api.Process]
	columns := []col{
		{"NAME", func(p api.Process) string { return p.Name }},
		{"STATE", condition},
		{"PID", func(p api.Process) string { return strings.TrimPrefix(strconv.Itoa(p.PID), "0") }},
		{"AGE", age},
		{"RELAUNCHES", func(p api.Process) string { return strconv.Itoa(p.Relaunches) }},
	}
	if c.all || c.Port != 0 {
		columns = append(columns, col{"PROJECT", scope})
	}
	if slices.ContainsFunc(all, func(p api.Process) bool { return p.Ports != nil }) {
		columns = append(columns, col{"LISTENING", listening})
	}
	err := printTable(c, all, append(columns, col{"COMMAND", func(p api.Process) string { return term.QuoteAll(p.Argv...) }}))
	for _, p := range all {
		if p.Detail != "" && len(c.Names) > 0 {
			c.warn("%s: %s", p.Name, p.Detail)
		}
	}
	return err
}

func scope(p api.Process) string { return cmp.Or(p.Root, ops.Global) }

func condition(p api.Process) string {
	if note := cmp.Or(p.Readiness, p.Cause()); note != "" && p.State != api.Stopped && p.State != api.Done {
		return string(p.State) + " (" + note + ")"
	}
	return string(p.State)
}

// age is the time since a process started or, if it has, ended.
func age(p api.Process) string {
	if since := cmp.Or(p.ExitedAt, p.StartedAt); !since.IsZero() {
		return term.Age(since)
	}
	return ""
}

func listening(p api.Process) string {
	if p.Ports == nil {
		return ""
	}
	var words []string
	for _, l := range p.Ports.Listeners {
		words = append(words, net.JoinHostPort(l.Address, strconv.Itoa(l.Port)))
	}
	if p.Ports.Diagnostic != "" {
		words = append(words, "("+p.Ports.Diagnostic+")")
	}
	return strings.Join(words, " ")
}

func (c *call) printWait(reply api.Reply) error {
	switch p := reply.Process; reply.Outcome {
	case api.Matched:
		return write(c.std.Out, strings.TrimSuffix(readable(reply.Entries[0].Text), "\n")+"\n")
	case api.HasExited:
		return write(c.std.Out, p.Name+": "+condition(*p)+"\n")
	case api.TimedOut:
		c.warn("timed out waiting for %s; --timeout sets the limit", p.Name)
	default:
		c.warn("%s ended with no line that matches: %s", p.Name, condition(*p))
	}
	return nil
}
