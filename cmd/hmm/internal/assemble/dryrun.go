package assemble

import (
	"strings"

	"hmm/pipeline/cli"
	"hmm/pipeline/term"
)

// describe prints the shell line that does what this call would.
func (c *call) describe() error {
	p, err := c.findStages()
	if err != nil {
		return err
	}
	filter := p.session.Command()
	p.session.Argv = c.keyArgs()
	session := p.session.Command()
	if c.turn.Ask {
		c.say("only hmm can carry your answers to --ask; in a pipe built by hand, each is no")
	}
	var steps []string
	if c.fresh && (c.show || !c.turn.Once) {
		steps = append(steps, session+" reset")
	}
	switch {
	case c.show:
		steps = append(steps, session+" show")
	case !c.fresh || len(c.words) > 0 || c.turn.File != "" || !term.IsTerminal(c.In) && !c.turn.NoStdin:
		p.source.Args = append(p.source.Args, cli.Forward(c.inputFlags).Args...)
		source, middle := p.source.Command(), " | "
		if !c.turn.Once {
			source, middle = source+` --resume "$(`+session+` show)"`, " | "+filter+" | "
		}
		if len(c.words) > 0 {
			source += " -- " + term.QuoteAll(c.words...)
		}
		steps = append(steps, source+middle+p.render.Command())
	}
	line := strings.Join(steps, " && ")
	if term.IsTerminal(c.Out) {
		line = term.Safe(line)
	}
	return c.print(line)
}
