// Package setup is `hmm --setup`: a few questions, whose answers go into the
// config file and, with consent, the shell's rc file.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"hmm/cmd/hmm/internal/config"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
)

type dialog struct {
	ctx     context.Context
	tty     *os.File
	app     *cli.App
	file    *config.File
	changed bool
}

// Run asks the questions. Enter keeps what is set, so it can be run again.
func Run(ctx context.Context, app *cli.App, path string) error {
	tty, err := term.Open()
	if err != nil {
		return fmt.Errorf("--setup: %w; edit %s instead", err, path)
	}
	defer tty.Close()
	file, err := config.Read(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	d := &dialog{ctx: ctx, tty: tty, app: app, file: file}
	d.say("Enter keeps what is in brackets, and - goes back to the default.")
	if err := d.settings(); err != nil {
		return err
	}
	if d.changed {
		if err := file.Save(); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, cli.Reason(err))
		}
		d.say("Saved in " + path + ".")
	}
	if err := d.shell(UserShell()); err != nil {
		return err
	}
	d.say("Done. `hmm /doctor` checks the rest, the login included.")
	return nil
}

func (d *dialog) say(text string) { fmt.Fprintln(d.tty, term.Safe(text)) }

func (d *dialog) settings() error {
	before := d.file.Get("provider")
	if err := d.ask("provider", "Provider (codex, openai, chatgpt, anthropic, google, compatible)", state.DefaultProvider); err != nil {
		return err
	}
	provider := d.file.Get("provider")
	if cmp.Or(provider, state.DefaultProvider) != cmp.Or(before, state.DefaultProvider) { // those belonged to the other one
		if err := errors.Join(d.file.Set("base_url", ""), d.file.Set("model", "")); err != nil {
			return err
		}
	}
	if provider == "compatible" {
		if err := d.ask("base_url", "Its address, such as http://localhost:11434/v1", "none"); err != nil {
			return err
		}
	}
	return d.ask("model", "Model", "the provider's default")
}

func (d *dialog) ask(key, question, fallback string) error {
	settings := d.app.Settings()
	setting := settings[slices.IndexFunc(settings, func(s *cli.Flag) bool { return s.Key() == key })]
	for {
		typed, err := term.Question(d.ctx, d.tty, term.Safe(fmt.Sprintf("%s [%s]: ", question, cmp.Or(d.file.Get(key), fallback))))
		if err != nil || typed == "" {
			return err
		}
		if typed == "-" {
			typed = ""
		} else if err := d.app.Apply(setting, "", typed); err != nil {
			d.say("  " + err.Error())
			continue
		}
		d.changed = true
		return d.file.Set(key, typed)
	}
}

func (d *dialog) shell(s Shell) error {
	switch {
	case s.RC == "":
		d.say("The shell integration is for bash, zsh and fish, so there is none to add.")
		return nil
	case s.Integrated():
		d.say(s.RC + " loads the shell integration already.")
		return nil
	}
	d.say("This line gives " + s.Name + " `# questions`, a key that turns words into a command, and hmm --fix:\n  " + s.Line)
	yes, err := term.Confirm(d.ctx, d.tty, term.Safe("Add it to "+s.RC+"?"))
	if !yes {
		return err
	}
	if err := s.integrate(); err != nil {
		return fmt.Errorf("cannot write %s: %w", s.RC, cli.Reason(err))
	}
	d.say("Added. It takes effect in a new shell.")
	return nil
}
