package provider

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"hmm/pipeline/turn"
)

// keyVariables are the providers' own names for their keys, which count where hmm has none.
var keyVariables = map[string][]string{
	turn.OpenAI:    {"OPENAI_API_KEY"},
	turn.Anthropic: {"ANTHROPIC_API_KEY"},
	turn.Google:    {"GEMINI_API_KEY", "GOOGLE_API_KEY"},
}

// shortestSecret keeps a stand-in such as "ollama" from being blanked out of every output.
const shortestSecret = 12

// Key returns the key of the provider in use, and never another's.
func Key(o *turn.AgentOptions) string {
	key := map[string]string{turn.OpenAI: o.OpenAIKey, turn.Anthropic: o.AnthropicKey, turn.Google: o.GoogleKey, turn.Compatible: o.CompatibleKey}[o.Provider]
	for _, name := range keyVariables[o.Provider] {
		key = cmp.Or(key, os.Getenv(name))
	}
	return strings.TrimSpace(key)
}

func secretVariables() []string {
	names := []string{"CODEX_API_KEY", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENROUTER_API_KEY"}
	for provider := range turn.BaseURLVariables {
		names = append(append(names, turn.KeyVariable(provider)), keyVariables[provider]...)
	}
	return names
}

// WithoutKeys returns an environment for a child.
func WithoutKeys(environment []string) []string {
	secret := secretVariables()
	return slices.DeleteFunc(environment, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(secret, name)
	})
}

// Redact blanks out every key and token that this process knows of. A command
// can print one from a file, and a provider can repeat one in an error.
func (c *Client) Redact(text string) string {
	secrets := []string{c.Key}
	for _, name := range secretVariables() {
		secrets = append(secrets, strings.TrimSpace(os.Getenv(name)))
	}
	stored, _ := readLogin()
	for _, l := range []*login{stored, c.login} {
		if l != nil {
			secrets = append(secrets, l.Access, l.Refresh, l.ID)
		}
	}
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}
