package cli

import (
	"io"
	"slices"

	"github.com/alecthomas/kingpin/v2"
)

// App is the command line of one executable.
type App struct {
	Name string
	// About opens the help: the usage lines, then what the command does.
	About string
	// Everyday names the flags that the help describes, where there are too many for all.
	Everyday []string
	// Prompt says that the operands are a person's words. The first of them ends
	// the flags, so that `what does --danger do` is only a question.
	Prompt bool
	// Configure, if set, applies config files, below the variables and the flags.
	// It gets the flags, spelled as --name=value, since one of them may name the file.
	Configure func(flags []string) error

	// Literal says that Parse found -- before the operands.
	Literal bool

	groups []*Group
}

// Group returns the flags under a heading of the help. Flags without a title are not shown: they
// are how one stage talks to another.
func (a *App) Group(title string) *Group {
	if at := slices.IndexFunc(a.groups, func(g *Group) bool { return g.Title == title }); at >= 0 {
		return a.groups[at]
	}
	g := &Group{Title: title}
	a.groups = append(a.groups, g)
	return g
}

// Parse sets the flags from their variables and args, and returns the operands.
// After printing the help or the version to out, it returns Exit(0).
func (a *App) Parse(args []string, out io.Writer) (operands []string, err error) {
	g := a.Group("Help")
	g.Bool(new(bool), "-h --help", "Show this help")
	g.Bool(new(bool), "--version", "Show the version")

	if a.Configure != nil {
		a.addOpposites()
	}

	flags, operands, err := a.normalize(args)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(flags, "--help"):
		return nil, show(out, a.Help())
	case slices.Contains(flags, "--version"):
		return nil, show(out, a.Name+" "+Version+"\n")
	case a.Configure != nil:
		if err := a.Configure(flags); err != nil {
			return nil, err
		}
	}
	parser := kingpin.New(a.Name, "")
	for _, group := range a.groups {
		for _, f := range group.Flags {
			if err := a.readEnv(f); err != nil {
				return nil, err
			}
			if f.Names[0] != "help" { // kingpin declares that one itself
				parser.Flag(f.Names[0], f.Help).SetValue(flagValue{f, a})
			}
		}
	}
	if _, err := parser.Parse(flags); err != nil {
		return nil, Usagef("%w", err)
	}
	return operands, nil
}

// kingpin would read the word @notes as a file of arguments.
func init() { kingpin.EnableFileExpansion = false }

func show(out io.Writer, text string) error {
	if _, err := io.WriteString(out, text); err != nil {
		return WriteError(err)
	}
	return Exit(0)
}
