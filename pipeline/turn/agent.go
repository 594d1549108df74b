package turn

import (
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
)

// AgentOptions choose and set up a provider that hmm-agent talks to directly.
type AgentOptions struct {
	Provider string
	BaseURL  string
}

// Declare adds the flags to app.
func (o *AgentOptions) Declare(app *cli.App) *cli.Group {
	o.Provider = state.DefaultProvider
	g := app.Group("Other providers")
	cli.Choice(g, &o.Provider, "--provider NAME", "codex, openai, chatgpt, anthropic, google, compatible",
		state.DefaultProvider, "openai", "chatgpt", "anthropic", "google", "compatible").Env("HMM_PROVIDER")
	g.String(&o.BaseURL, "--base-url URL", "Where the provider's API is").Env("HMM_BASE_URL")
	return g
}

// Direct reports whether hmm-agent answers, and not Codex.
func (o *AgentOptions) Direct() bool { return o.Provider != state.DefaultProvider }

// Owner names the provider for hmm.turn and the thread's key. Each address has threads of its own.
func (o *AgentOptions) Owner() string {
	if o.Direct() && o.BaseURL != "" {
		return o.Provider + " " + o.BaseURL
	}
	return o.Provider
}
