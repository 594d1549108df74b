// Command hmm-proc supervises long-running processes that a person and an assistant both see.
package main

import (
	"hmm/cmd/hmm-proc/internal/command"
	"hmm/pipeline/cli"
)

func main() { cli.Main("hmm-proc", command.Run) }
