package cli

import (
	"fmt"
	"strings"
)

// Help returns the text of --help.
func (a *App) Help() string {
	var b strings.Builder
	b.WriteString(strings.TrimSpace(a.About) + "\n")
	for _, g := range a.groups {
		if g.Title == "" {
			continue
		}
		fmt.Fprintf(&b, "\n%s:\n", g.Title)
		line := ""
		for _, f := range g.Flags {
			switch spec := f.spec(); {
			case f.Secret():
			case !g.Brief:
				fmt.Fprintf(&b, "  %-26s %s\n", spec, f.Help)
			case len(line)+len(spec) > 76:
				b.WriteString(line + "\n")
				line = ""
				fallthrough
			default:
				line += "  " + strings.TrimSpace(spec)
			}
		}
		if line != "" {
			b.WriteString(line + "\n")
		}
	}
	fmt.Fprintf(&b, "\nThe manual: man %s\n", strings.Fields(a.Name)[0])
	return b.String()
}

func (f *Flag) spec() string {
	short := "    "
	if f.Short != 0 {
		short = fmt.Sprintf("-%c, ", f.Short)
	}
	return short + "--" + strings.Join(f.Names, ", --") + " " + f.Value
}
