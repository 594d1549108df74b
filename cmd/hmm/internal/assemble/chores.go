package assemble

import (
	"cmp"
	"context"

	"hmm/cmd/hmm/internal/config"
	"hmm/cmd/hmm/internal/setup"
	"hmm/cmd/hmm/internal/usercmd"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

// chore returns what a flag asks for in place of a turn, or nil.
func (c *call) chore() func(context.Context) error {
	switch {
	case c.setup:
		return func(ctx context.Context) error { return setup.Run(ctx, c.app, cmp.Or(c.configFile, config.UserFile())) }
	case c.showConfig:
		return c.printConfig
	case c.addCommand != "":
		return c.installCommand
	default:
		return nil
	}
}

// printIntegration works with a broken config too: every new shell depends on it.
func (c *call) printIntegration() error {
	if c.configErr != nil {
		c.say(c.configErr.Error())
	}
	script, err := c.integration.Script()
	if err != nil {
		return err
	}
	return c.print(script)
}

func (c *call) printConfig(context.Context) error {
	return table.Report(c.Out, c.view.Color.Palette(c.Out), c.view.JSON, table.Columns("KEY", "VALUE", "FROM"), config.Values(c.app),
		func(v config.Value) []string { return []string{v.Key, v.Value, v.Source} })
}

func (c *call) installCommand(context.Context) error {
	command, err := usercmd.Add(c.addCommand, func(name string) bool {
		_, reserved := findBuiltin(name)
		return reserved
	})
	if err != nil {
		return err
	}
	return c.print(term.SafeLine("hmm /" + command.Name + " is now " + command.Path))
}
