// Command hmm-remote is an MCP server that runs a model's commands on a host, through ssh.
package main

import (
	"hmm/cmd/hmm-remote/internal/server"
	"hmm/pipeline/cli"
)

func main() { cli.Main("hmm-remote", server.Run) }
