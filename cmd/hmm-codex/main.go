// Command hmm-codex runs one turn of Codex, and writes it as JSON Lines.
//
//go:debug decoratemappings=0
package main

import (
	"hmm/cmd/hmm-codex/internal/drive"
	"hmm/pipeline/cli"
)

func main() { cli.Main("hmm-codex", drive.Run) }
