package turn

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"
	"time"

	"hmm/pipeline/cli"
	"hmm/pipeline/state"
)

// The providers that hmm-agent talks to.
const (
	OpenAI     = "openai"
	ChatGPT    = "chatgpt"
	Anthropic  = "anthropic"
	Google     = "google"
	Compatible = "compatible"
)

// BaseURLVariables name the variable that moves each provider's API. One for
// all would send the key of any provider to the server that was set up for one.
var BaseURLVariables = map[string]string{
	OpenAI: "OPENAI_BASE_URL", ChatGPT: "CHATGPT_BASE_URL", Anthropic: "ANTHROPIC_BASE_URL",
	Google: "GEMINI_BASE_URL", Compatible: "HMM_BASE_URL",
}

// AgentOptions choose and set up a provider that hmm-agent talks to directly.
// Zero leaves the default to hmm-agent.
type AgentOptions struct {
	Provider string
	BaseURL  string

	OpenAIKey, AnthropicKey, GoogleKey, CompatibleKey string

	Effort, Tier     string
	InstructionsFile string
	Plugins          string

	CompactTokens, OutputLimit, MaxSteps int
	CommandTimeout                       time.Duration

	baseURLFlag *cli.Flag
}

// Declare adds the flags to app.
func (o *AgentOptions) Declare(app *cli.App) *cli.Group {
	o.Provider = state.DefaultProvider
	g := app.Group("Providers")
	cli.Choice(g, &o.Provider, "--provider NAME", "codex, openai, chatgpt, anthropic, google, compatible",
		state.DefaultProvider, OpenAI, ChatGPT, Anthropic, Google, Compatible).Env("HMM_PROVIDER")
	o.baseURLFlag = g.Checked(&o.BaseURL, "--base-url URL", "Where the API of --provider compatible is", CheckBaseURL).Env(BaseURLVariables[Compatible])
	cli.Choice(g, &o.Effort, "--reasoning-effort LEVEL", "none, minimal, low, medium, high, xhigh, max",
		"none", "minimal", "low", "medium", "high", "xhigh", "max").Env("HMM_REASONING_EFFORT")
	cli.Choice(g, &o.Tier, "--service-tier TIER", "OpenAI's priority or flex", "priority", "flex").Env("HMM_SERVICE_TIER")
	g.String(&o.InstructionsFile, "--instructions-file FILE", "Open the system prompt with this file").Env("HMM_INSTRUCTIONS_FILE")
	g.String(&o.Plugins, "--plugins DIR:DIR", "Load these Agent Plugins").Env("HMM_PLUGINS")
	g.Int(&o.CompactTokens, "--compact-tokens N", "Summarise a thread past this size (244800)").Env("HMM_COMPACT_TOKENS")
	g.Int(&o.OutputLimit, "--output-limit BYTES", "Cut a tool's output to this size (40000)").Env("HMM_OUTPUT_LIMIT")
	g.Int(&o.MaxSteps, "--max-steps N", "Call the model at most this often a turn (100)").Env("HMM_MAX_STEPS")
	g.Duration(&o.CommandTimeout, "--command-timeout TIME", "End a command after this long (5m)").Env("HMM_COMMAND_TIMEOUT")
	declareKey(g, &o.OpenAIKey, OpenAI)
	declareKey(g, &o.AnthropicKey, Anthropic)
	declareKey(g, &o.GoogleKey, Google)
	declareKey(g, &o.CompatibleKey, Compatible)
	return g
}

// KeyVariable names hmm's own variable for a provider's key.
func KeyVariable(provider string) string { return "HMM_" + strings.ToUpper(provider) + "_API_KEY" }

func declareKey(g *cli.Group, target *string, provider string) {
	g.String(target, "--"+provider+"-api-key KEY", "The key for --provider "+provider).Env(KeyVariable(provider)).Private()
}

// CheckBaseURL refuses an address that cannot work, or that may hold a secret.
// Its errors do not repeat the address.
func CheckBaseURL(address string) error {
	switch u, err := url.Parse(address); {
	case address == "":
		return nil
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return errors.New("expected a URL such as http://localhost:11434/v1")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return errors.New("a base URL takes no user, password or query, since it is logged; give a key in its own variable")
	default:
		return nil
	}
}

// Settle drops a base URL that was set up for another provider than the one in
// use, and refuses one that was given on the command line.
func (o *AgentOptions) Settle() error {
	if o.Provider == Compatible || o.BaseURL == "" {
		return nil
	}
	if o.Direct() && o.baseURLFlag.Source == cli.FromFlag && o.BaseURL != os.Getenv(BaseURLVariables[Compatible]) {
		return cli.Usagef("--base-url is for --provider compatible; for %s, set %s", o.Provider, BaseURLVariables[o.Provider])
	}
	o.BaseURL = ""
	return nil
}

// Direct reports whether hmm-agent answers, and not Codex.
func (o *AgentOptions) Direct() bool { return o.Provider != state.DefaultProvider }

// Address returns the base URL in force, which is empty for the provider's own.
func (o *AgentOptions) Address() string {
	address := os.Getenv(BaseURLVariables[o.Provider])
	if o.Provider == Compatible {
		address = cmp.Or(o.BaseURL, address)
	}
	return strings.TrimRight(address, "/")
}

// Owner names the provider for hmm.turn and the thread's key. Each address has threads of its own.
func (o *AgentOptions) Owner() string {
	u, err := url.Parse(o.Address())
	if err != nil || u.Host == "" {
		return o.Provider
	}
	return o.Provider + " " + u.Scheme + "://" + u.Host + u.EscapedPath()
}
