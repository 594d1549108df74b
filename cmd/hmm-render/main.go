// Command hmm-render prints Codex's events, live or saved, for people to read.
//
//go:debug decoratemappings=0
package main

import (
	"hmm/cmd/hmm-render/internal/render"
	"hmm/pipeline/cli"
)

func main() { cli.Main("hmm-render", render.Run) }
