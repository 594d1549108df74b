// Package inshell connects hmm to the person's interactive shell: the scripts
// that `hmm --init` prints, and what they and hmm tell each other.
package inshell

import (
	"embed"
	"fmt"
	"strings"

	"hmm/pipeline/cli"
	"hmm/pipeline/state"
)

//go:embed hmm.bash hmm.zsh hmm.fish
var scripts embed.FS

// Options shape the integration.
type Options struct {
	Shell  string // whose script is to be printed
	NoHash bool
	Key    string
}

// Declare adds the flags to g.
func (o *Options) Declare(g *cli.Group) {
	o.Key = "alt-m"
	cli.Choice(g, &o.Shell, "--init SHELL", "Print the integration for bash, zsh or fish", "bash", "zsh", "fish")
	g.Bool(&o.NoHash, "--no-hash-questions", "With --init: leave lines that start with # alone").Setting()
	g.Checked(&o.Key, "--shell-binding KEY", "With --init: the key that turns words into a command (alt-m)", func(key string) error {
		_, err := sequence(key, "")
		return err
	}).Setting()
}

// Script returns the text for the shell to evaluate.
func (o *Options) Script() (string, error) {
	key, err := sequence(o.Key, o.Shell)
	if err != nil {
		return "", err
	}
	replies, err := state.Replies()
	if err != nil {
		return "", err
	}
	hash, assignment, sh := "1", "%s=%s\n", Shell{Name: o.Shell}
	if o.NoHash {
		hash = ""
	}
	if o.Shell == "fish" {
		assignment = "set -g %s %s\n"
	}
	var b strings.Builder
	fmt.Fprintf(&b, assignment, "__hmm_replies", sh.Quote(replies))
	fmt.Fprintf(&b, assignment, "__hmm_hash", sh.Quote(hash))
	fmt.Fprintf(&b, assignment, "__hmm_key", sh.Quote(key))

	script, err := scripts.ReadFile("hmm." + o.Shell)
	// Every shell that starts would have to read the comments.
	for line := range strings.Lines(string(script)) {
		if line = strings.TrimLeft(line, " \t\n"); line != "" && line[0] != '#' {
			b.WriteString(line)
		}
	}
	return b.String(), err
}

// sequence spells keys such as "ctrl-x alt-m" as a shell's bind command wants them.
func sequence(keys, shell string) (string, error) {
	if keys == "none" {
		return "", nil
	}
	control := `\C-`
	if shell == "fish" {
		control = `\c`
	}
	var b strings.Builder
	for key := range strings.SplitSeq(strings.ToLower(keys), " ") {
		modifier, letter, _ := strings.Cut(key, "-")
		switch isLetter := len(letter) == 1 && 'a' <= letter[0] && letter[0] <= 'z'; {
		case isLetter && modifier == "alt":
			b.WriteString(`\e` + letter)
		case isLetter && modifier == "ctrl" && letter != "m" && letter != "j": // those are Enter
			b.WriteString(control + letter)
		default:
			return "", fmt.Errorf(`%q is not a key to bind; expected alt-m, ctrl-g, "ctrl-x ctrl-h" or the like, or none`, keys)
		}
	}
	return b.String(), nil
}
