package cli

import (
	"fmt"
	"slices"
	"strings"
)

const helpWidth = 80

// Help returns the text of --help.
func (a *App) Help() string {
	var b strings.Builder
	b.WriteString(strings.TrimSpace(a.About) + "\n")
	if a.Everyday == nil {
		for _, g := range a.groups {
			describe(&b, g.Title, g.Flags)
		}
	} else {
		a.summarise(&b)
	}
	fmt.Fprintf(&b, "\nThe manual: man %s\n", strings.Fields(a.Name)[0])
	return b.String()
}

func describe(b *strings.Builder, title string, flags []*Flag) {
	if title == "" {
		return
	}
	fmt.Fprintf(b, "\n%s:\n", title)
	for _, f := range flags {
		if !f.Secret() {
			fmt.Fprintf(b, "  %-26s %s\n", f.spec(), f.Help)
		}
	}
}

// summarise describes the everyday flags, and only names the others.
func (a *App) summarise(b *strings.Builder) {
	var everyday []*Flag
	for _, name := range a.Everyday {
		everyday = append(everyday, a.Lookup(name))
	}
	describe(b, "Everyday flags", everyday)
	b.WriteString("\nOther flags:\n")
	for _, g := range a.groups {
		if g.Title == "" {
			continue
		}
		const label = "  %-10s"
		line := fmt.Sprintf(label, g.Title)
		for _, f := range g.Flags {
			if f.Secret() || slices.Contains(everyday, f) {
				continue
			}
			name := " --" + f.Names[0]
			if len(line+name) > helpWidth {
				b.WriteString(line + "\n")
				line = fmt.Sprintf(label, "")
			}
			line += name
		}
		b.WriteString(line + "\n")
	}
}

func (f *Flag) spec() string {
	short := "    "
	if f.Short != 0 {
		short = fmt.Sprintf("-%c, ", f.Short)
	}
	return short + "--" + strings.Join(f.Names, ", --") + " " + f.Value
}
