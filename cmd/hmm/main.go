// Command hmm asks a question from the shell, and keeps the conversation for the terminal.
//
//go:debug decoratemappings=0
package main

import (
	"hmm/cmd/hmm/internal/assemble"
	"hmm/pipeline/cli"
)

func main() { cli.Main("hmm", assemble.Run) }
