package assemble

import (
	"context"
	"slices"
	"strings"

	"hmm/cmd/hmm/internal/complete"
	"hmm/pipeline/cli"
	"hmm/pipeline/term"
)

// What the shell should complete by itself.
const completeFiles, completeDirs = ":files", ":dirs"

// complete serves the scripts in completions/. It gets the words of a command
// line up to the cursor, and prints a candidate a line, with a tab and its
// description where it has one.
func (c *call) complete(ctx context.Context, words []string) error {
	if len(words) == 0 {
		return nil
	}
	current := words[len(words)-1]
	candidates := slices.DeleteFunc(c.candidates(ctx, words[:len(words)-1], current), func(candidate string) bool {
		return !strings.HasPrefix(candidate, current) && candidate != completeFiles && candidate != completeDirs
	})
	if len(candidates) == 0 {
		return nil
	}
	return c.print(term.Safe(strings.Join(candidates, "\n")))
}

func (c *call) candidates(ctx context.Context, before []string, current string) (all []string) {
	for ; len(before) > 0 && strings.HasPrefix(before[0], "-") && before[0] != "--"; before = before[1:] {
		if f := c.app.Lookup(before[0]); f != nil && f.Value != "" {
			if len(before) == 1 {
				return flagValues(f, current)
			}
			before = before[1:]
		}
	}
	switch {
	case len(before) == 0 && strings.HasPrefix(current, "-"):
		for _, f := range c.app.Flags() {
			for _, name := range f.Names {
				if !f.Secret() {
					all = append(all, "--"+name+"\t"+f.Help)
				}
			}
		}
	case len(before) == 0 && strings.Count(current, "/") <= 1 && (current == "" || current[0] == '/'):
		for _, command := range allCommands() {
			all = append(all, command.Command+"\t"+command.About)
		}
	case slices.Equal(before, []string{"/history"}):
		all = slices.Clone(historyVerbs)
	case len(before) > 1 && before[0] == "/history" && slices.Contains([]string{"show", "resume", "delete"}, before[1]):
		list, _ := c.askSession(ctx, "list")
		for _, row := range strings.Split(list, "\n")[1:] {
			if cells := strings.Split(row, "\t"); strings.HasPrefix(row, current) && len(cells) > 1 && len(all) < 50 {
				all = append(all, cells[0]+"\t"+cells[len(cells)-1])
			}
		}
	default:
		all = []string{completeFiles}
	}
	return all
}

func flagValues(f *cli.Flag, current string) []string {
	switch f.Value {
	case "FILE":
		return []string{completeFiles}
	case "DIR":
		return []string{completeDirs}
	case "HOST":
		hosts, user := complete.Hosts(), current[:strings.LastIndexByte(current, '@')+1]
		for i := range hosts {
			hosts[i] = user + hosts[i]
		}
		return hosts
	default:
		return slices.Clone(f.Choices)
	}
}
