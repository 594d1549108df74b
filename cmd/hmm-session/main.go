// Command hmm-session remembers the conversation that passes through it.
//
//go:debug decoratemappings=0
package main

import (
	"hmm/cmd/hmm-session/internal/session"
	"hmm/pipeline/cli"
)

func main() { cli.Main("hmm-session", session.Run) }
