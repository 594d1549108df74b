// Package turn says what one turn asks for: its options, declared once for hmm
// and its sources, and its prompt.
package turn

import (
	"time"

	"hmm/pipeline/cli"
)

// NestedVariable is set for the commands of a turn. An hmm among them must not
// wait for the thread that is running it. Under Codex its value is a proc.Mark.
const NestedVariable = "HMM_IN_TURN"

// Mode is what a turn may do. It lasts one turn, so it has no variable.
type Mode string

// The modes.
const (
	ReadOnly Mode = "read-only"
	Write    Mode = "write"
	Danger   Mode = "danger"
)

// Options are the flags of a turn.
type Options struct {
	File    string
	NoStdin bool
	Timeout time.Duration

	Mode         Mode
	AddDirs      []string
	Dir          string
	Images       []string
	Instructions string
	Model        string
	Once         bool
	Ask          bool
	// WantCode asks for a code block.
	WantCode bool
	// Context is what the model is told for this turn, beside what was typed.
	Context string

	Host   string
	Remote RemoteOptions
	Codex  CodexOptions
	Agent  AgentOptions
}

// LocalMode returns what the turn may do on this machine. With --host, --write
// is about the host alone.
func (o *Options) LocalMode() Mode {
	if o.Host != "" && o.Mode == Write {
		return ReadOnly
	}
	return o.Mode
}

// DenialAdvice says what would allow a local write that the sandbox stopped.
func (o *Options) DenialAdvice() string {
	switch {
	case o.Ask || o.Mode == Danger:
		return ""
	case o.Host != "":
		return "with --host, this machine stays read-only"
	case o.Mode == Write:
		return "--write covers only the workspace, less .git; --add-dir DIR adds a folder, and --ask asks each time"
	default:
		return "this turn is read-only; --write would allow changes in the workspace"
	}
}

// RemoteOptions shape the commands of a --host turn.
type RemoteOptions struct {
	Allow   []string
	Timeout time.Duration
}

// CodexOptions are the flags that only pass through to Codex.
type CodexOptions struct {
	Profile          string
	Config           []string
	Enable, Disable  []string
	OSS              bool
	LocalProvider    string
	OutputSchema     string
	StrictConfig     bool
	IgnoreUserConfig bool
	IgnoreRules      bool
}

// DeclareTurn adds the flags that every source takes.
func (o *Options) DeclareTurn(app *cli.App) *cli.Group {
	o.Mode, o.Instructions = ReadOnly, defaultInstructions
	g := app.Group("Turn")
	cli.Switch(g, &o.Mode, Write, "--write", "Let this turn write in the workspace")
	cli.Switch(g, &o.Mode, Danger, "--danger", "Run this turn with no sandbox at all")
	g.Bool(&o.Ask, "--ask", "Ask me when the model needs more than that")
	g.Strings(&o.AddDirs, "--add-dir DIR", "With --write, let it write in DIR too")
	g.String(&o.Dir, "-C --cd DIR", "Work in DIR, not the current directory")
	g.String(&o.Model, "-m --model MODEL", "Use this model").Setting()
	g.Strings(&o.Images, "-i --image FILE", "Attach an image")
	g.String(&o.Instructions, "--instructions TEXT", "Replace the request for a brief answer").Env("HMM_INSTRUCTIONS").Private()
	cli.Switch(g, &o.Instructions, "", "--no-instructions", "Leave that request out")
	g.Bool(&o.Once, "--once", "Use no saved thread, and store nothing")
	return g
}

// DeclareWanted adds the flags by which a source is told what form of answer
// is wanted. hmm derives them from flags of its own.
func (o *Options) DeclareWanted(g *cli.Group) {
	g.Bool(&o.WantCode, "--code", "Ask for the answer in a code block")
	g.String(&o.Context, "--context TEXT", "Add to the instructions, for this turn").Env("HMM_CONTEXT").Private()
}

// DeclareRemote adds --host and its settings.
func (o *Options) DeclareRemote(app *cli.App) *cli.Group {
	g := app.Group("Remote")
	g.Checked(&o.Host, "--host --ssh HOST", "Work on HOST, through ssh", CheckHost)
	o.Remote.Declare(g)
	return g
}

// Declare adds the flags to g.
func (o *RemoteOptions) Declare(g *cli.Group) {
	o.Timeout = time.Minute
	g.Strings(&o.Allow, "--remote-allow ENTRY", "Count another remote command as read-only").Setting()
	g.Duration(&o.Timeout, "--remote-timeout TIME", "End a remote command after this long (1m)").Setting()
}

// DeclareInput adds the flags that are handled by whichever command reads the
// prompt and waits for the answer. hmm does both itself, and hands none of them on.
func (o *Options) DeclareInput(app *cli.App) *cli.Group {
	g := app.Group("Input")
	g.String(&o.File, "-f --file FILE", "Read the prompt from FILE (- for stdin)")
	g.Bool(&o.NoStdin, "-n --no-stdin", "Do not read stdin")
	g.Duration(&o.Timeout, "--timeout DURATION", "Give up after this long, as in 30s or 5m").Setting()
	return g
}

// Declare adds the flags to app.
func (o *CodexOptions) Declare(app *cli.App) *cli.Group {
	g := app.Group("For Codex")
	g.String(&o.Profile, "-p --profile NAME", "Use a Codex profile").Setting()
	g.Strings(&o.Config, "-c --config KEY=VALUE", "Override a Codex setting")
	g.Strings(&o.Enable, "--enable FEATURE", "Turn a Codex feature on")
	g.Strings(&o.Disable, "--disable FEATURE", "Turn a Codex feature off")
	g.Bool(&o.OSS, "--oss", "Use a local open-source model").Setting()
	g.String(&o.LocalProvider, "--local-provider NAME", "With --oss: ollama or lmstudio").Setting()
	g.String(&o.OutputSchema, "--output-schema FILE", "Make the answer fit a JSON Schema")
	g.Bool(&o.StrictConfig, "--strict-config", "Fail on unknown Codex settings")
	g.Bool(&o.IgnoreUserConfig, "--ignore-user-config", "Do not load Codex's config.toml")
	g.Bool(&o.IgnoreRules, "--ignore-rules", "Do not load Codex's command rules")
	return g
}

// ExecOnly names a flag in use that only `codex exec` honours, if there is one.
func (o *CodexOptions) ExecOnly() string {
	switch {
	case o.Profile != "":
		return "--profile"
	case o.OSS || o.LocalProvider != "":
		return "--oss"
	case o.StrictConfig:
		return "--strict-config"
	case o.IgnoreUserConfig:
		return "--ignore-user-config"
	case o.IgnoreRules:
		return "--ignore-rules"
	default:
		return ""
	}
}
