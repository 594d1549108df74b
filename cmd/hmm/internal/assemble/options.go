package assemble

import (
	"io"
	"os"
	"slices"
	"strings"

	"hmm/cmd/hmm/internal/config"
	"hmm/cmd/hmm/internal/inshell"
	"hmm/cmd/hmm/internal/offer"
	"hmm/pipeline/cli"
	"hmm/pipeline/shell"
	"hmm/pipeline/state"
	"hmm/pipeline/turn"
	"hmm/pipeline/view"
)

const about = `
Usage: hmm [FLAG...] [--] [WORD...]

Ask Codex from the shell. The conversation goes on in this terminal.

  hmm "make this directory a tarball"    a turn is read-only
  hmm --write "now do it"                unless you say otherwise
  git diff | hmm explain                 stdin goes with the words
  hmm --do "free port 8888"              get a command, and choose to run it
  hmm                                    compose a longer prompt
  hmm /help                              list the commands, such as /history`

const everyday = `--write --ask --danger --do --fix --new --once --file --image --model --host
	--quiet --verbose --final --code --json`

// options is hmm's command line, over its variables and config files.
type options struct {
	app   *cli.App
	turn  turn.Options
	view  view.Options
	key   state.Key
	words []string

	integration inshell.Options
	policy      offer.Policy
	// The ways to ask for a command. The last two are the integration's.
	do, fix, shellQuestion, shellWords bool

	fresh, show, dryRun, noStream bool
	setup, showConfig             bool
	configFile, addCommand        string
	// configErr is kept for later, since /doctor must run on a broken config.
	configErr error
	// usualProvider is the one that the config files choose.
	usualProvider string

	// The flags, by the stage that they are handed to.
	inputFlags, sessionFlags, renderFlags, agentFlags, codexFlags *cli.Group
	sourceFlags                                                   []*cli.Group
}

func (o *options) declare() {
	app := &cli.App{Name: "hmm", About: about, Everyday: strings.Fields(everyday), Prompt: true, Configure: o.configure}
	o.app = app
	turnFlags, wanted := o.turn.DeclareTurn(app), &cli.Group{}
	o.turn.DeclareWanted(wanted)

	g := app.Group("Thread")
	g.Bool(&o.fresh, "--new --reset", "Forget this terminal's thread first")
	g.Bool(&o.show, "--show", "Print the id of this terminal's thread")
	o.sessionFlags = &cli.Group{}
	o.key.DeclareSession(o.sessionFlags)
	g.Flags = append(g.Flags, o.sessionFlags.Flags...)

	o.inputFlags = o.turn.DeclareInput(app)
	o.renderFlags = new(*o.view.Declare(app)) // a copy: what is added below is hmm's own
	app.Group("Output").Bool(&o.noStream, "--no-stream", "Show an answer only when it is whole").Setting()
	o.sourceFlags = []*cli.Group{turnFlags, wanted, o.turn.DeclareRemote(app)}
	o.agentFlags, o.codexFlags = o.turn.Agent.Declare(app), o.turn.Codex.Declare(app)

	g = app.Group("Shell")
	g.Bool(&o.do, "--do", "Ask for one command, and offer to run it")
	g.Bool(&o.fix, "--fix", "Explain why the last command failed; offer a fix")
	o.policy.Declare(g)
	o.integration.Declare(g)
	app.Group("").Bool(&o.shellQuestion, "--shell-question", "Ask the # line that the shell has read")
	app.Group("").Bool(&o.shellWords, "--shell-words", "Turn the line being typed into a command")

	g = app.Group("Setting up")
	g.Bool(&o.setup, "--setup", "Answer a few questions")
	g.Bool(&o.showConfig, "--show-config", "Print each setting, and where it came from")
	g.String(&o.configFile, "--config-file FILE", "Read FILE in place of your config.toml")
	g.String(&o.addCommand, "--add-cmd FILE", "Install a program or a prompt as /NAME")
	app.Group("Help").Bool(&o.dryRun, "--dry-run", "Print the pipeline, and run nothing")
}

func (o *options) configure(flags []string) error {
	named := ""
	for _, flag := range flags {
		if path, ok := strings.CutPrefix(flag, "--config-file="); ok {
			named = path
		}
	}
	o.configErr = config.Load(o.app, config.SystemFile, named)
	o.usualProvider = o.turn.Agent.Provider
	return nil
}

func (o *options) parse(args []string, out io.Writer) (err error) {
	o.declare()
	if o.words, err = o.app.Parse(args, out); err != nil {
		return err
	}
	if (o.show || o.setup || o.showConfig || o.addCommand != "" || o.integration.Shell != "") && (len(o.words) > 0 || o.turn.File != "") {
		return cli.Usagef("--show, --setup, --show-config, --init and --add-cmd take no prompt")
	}
	if err := o.settleProvider(); err != nil {
		return err
	}
	o.turn.WantCode, o.key.Host, o.key.Provider = o.view.Code, o.turn.Host, o.turn.Agent.Owner()
	o.turn.Once = o.turn.Once || os.Getenv(turn.NestedVariable) != ""

	if _, err := shell.NewChecker(o.turn.Remote.Allow); err != nil {
		return cli.Usagef("remote_allow: %w", err)
	}
	if err := o.view.Check(); err != nil {
		return err
	}
	return o.turn.Check()
}

// settleProvider drops the settings that belong to another provider. The same as a flag is a mistake.
func (o *options) settleProvider() error {
	foreign, owner := o.agentFlags.Flags[1:], "the other providers"
	if o.turn.Agent.Direct() {
		foreign, owner = o.codexFlags.Flags, "Codex"
	}
	if at := slices.IndexFunc(foreign, func(f *cli.Flag) bool { return f.Source == cli.FromFlag }); at >= 0 {
		return cli.Usagef("--%s is an option of %s, and the provider is %s", foreign[at].Names[0], owner, o.turn.Agent.Provider)
	}
	if o.turn.Agent.Direct() {
		o.turn.Codex = turn.CodexOptions{}
	}
	if model := o.app.Lookup("--model"); o.turn.Agent.Provider != o.usualProvider && model.Source != cli.FromFlag && model.Source != model.Variable() {
		o.turn.Model, model.Source = "", ""
	}
	return o.turn.Agent.Settle()
}

// keyArgs tells hmm-session whose thread is meant, where no hmm.turn does.
func (o *options) keyArgs() cli.Argv {
	argv := cli.Forward(o.sessionFlags)
	if o.key.Host != "" {
		argv.Args = append(argv.Args, "--host="+o.key.Host)
	}
	if o.turn.Agent.Direct() {
		argv.Args = append(argv.Args, "--provider="+o.key.Provider)
	}
	return argv
}
