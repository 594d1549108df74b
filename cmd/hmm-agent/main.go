// Command hmm-agent runs one turn against a provider's API, and writes it as JSON Lines.
package main

import (
	"hmm/cmd/hmm-agent/internal/agent"
	"hmm/cmd/hmm-agent/internal/sandbox"
	"hmm/pipeline/cli"
)

func main() {
	sandbox.Enter()
	cli.Main("hmm-agent", agent.Run)
}
