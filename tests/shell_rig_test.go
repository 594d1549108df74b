package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hmm/tests/internal/rig"
)

const offered = "[C]ancel:"

// dialect is what the tests must say differently to each shell.
type dialect struct {
	rc, start string // its rc file, and how it is started
	base      string // a plain prompt, history in memory, and an alias
	load      string
	status    string // the last command's
	history   string // prints it
	vi        string
	hook      string // someone else's, which writes each status to the file statuses
}

var dialects = map[string]dialect{
	"bash": {
		"~/.bashrc", "bash", "PS1='> '; bind 'set enable-bracketed-paste on'", `eval "$(hmm --init bash)"`, "$?", "history", "set -o vi",
		`PROMPT_COMMAND='echo $? >>~/statuses'`,
	},
	"zsh": {
		"~/.zshrc", "zsh -d", "PS1='> '; HISTSIZE=100; bindkey -e", `eval "$(hmm --init zsh)"`, "$?", "history 1", "bindkey -v",
		`precmd() { echo $? >>~/statuses }; theirs() { : }; zle -N zle-line-finish theirs`,
	},
	"fish": {
		"~/.config/fish/config.fish", "fish", "function fish_prompt; echo -n '> '; end; set fish_greeting; set fish_autosuggestion_enabled 0",
		"hmm --init fish | source", "$status", "history", "fish_vi_key_bindings; function fish_mode_prompt; end",
		`function theirs --on-event fish_postexec; echo $status >>~/statuses; end`,
	},
}

// prompt is an interactive shell with the integration, in a world with the real Codex.
type prompt struct {
	*rig.Terminal
	dialect
	w       *rig.World
	name    string
	answers int
	marks   int
	offers  int
}

// inEachShell runs a test in bash, zsh and fish. The test opens the shell.
func inEachShell(t *testing.T, test func(t *testing.T, p *prompt)) {
	t.Parallel()
	for name, d := range dialects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig.Need(t, name)
			test(t, &prompt{dialect: d, name: name, w: build.Real(t, rig.NewCodex)})
		})
	}
}

// open starts the shell, with more lines after the one that loads the integration.
func (p *prompt) open(rc ...string) {
	p.w.T.Helper()
	p.w.Write(p.rc, strings.Join(append([]string{p.base, "alias greet='echo hello from'", p.load}, rc...), "\n")+"\n")
	// Otherwise fish starts a job that reads every man page.
	p.w.Write("~/.local/share/fish/generated_completions/none", "")
	p.w.Write("~/.cache/fish/generated_completions/none", "")
	p.Terminal = p.w.Terminal(200, 60, strings.Fields(p.start)...)
	p.idle()
}

// idle waits for an empty prompt.
func (p *prompt) idle() string { p.w.T.Helper(); return p.line("") }

// line waits until the prompt line holds text.
func (p *prompt) line(text string) string {
	p.w.T.Helper()
	return p.Until("the line "+text, func(screen string) bool {
		return strings.HasSuffix("\n"+screen, strings.TrimRight("\n> "+text, " ")+"\n")
	})
}

// do enters a command, and waits until it has ended.
func (p *prompt) do(command string) {
	p.w.T.Helper()
	p.Enter(command)
	p.Until(command+" to end", func(screen string) bool {
		_, after, ok := strings.Cut(screen[max(0, strings.LastIndex(screen, "> "+command)):], "> "+command)
		return ok && strings.HasSuffix(after, "\n>\n")
	})
}

// value returns what the shell prints for a command.
func (p *prompt) value(command string) string {
	p.w.T.Helper()
	p.marks++
	file := fmt.Sprint("~/value", p.marks)
	p.do(command + " >" + file)
	return strings.TrimSpace(p.w.Read(file))
}

// says returns the words that make the model answer with text.
func (p *prompt) says(text string) string {
	p.answers++
	return scripted(p.w, p.answers, text)
}

func scripted(w *rig.World, n int, text string) string {
	file := filepath.Join(w.Dir, fmt.Sprint("answer", n))
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		w.T.Fatal(err)
	}
	return "[[file " + file + "]]"
}

func fenced(command string) string { return "Try this:\n\n```sh\n" + command + "\n```\n" }

func (p *prompt) suggests(command string) string { return p.says(fenced(command)) }

// offer waits for the next offer, and returns the screen.
func (p *prompt) offer() string {
	p.w.T.Helper()
	p.offers++
	return p.Until("an offer", func(screen string) bool { return strings.Count(screen, offered) >= p.offers })
}

func (p *prompt) choose(answer string) string {
	p.w.T.Helper()
	screen := p.offer()
	p.Enter(answer)
	return screen
}

// next asks a further question, and returns what the model got.
func (p *prompt) next() string {
	p.w.T.Helper()
	p.marks++
	p.do(fmt.Sprint("hmm next", p.marks))
	return p.w.Model.Last().Prompt()
}

func (p *prompt) want(text string, parts ...string) {
	p.w.T.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "NOT "); strings.Contains(text, absent) == negated {
			p.w.T.Fatalf("want %q in:\n%s\nthe screen is:\n%s", part, text, p.Screen())
		}
	}
}

// files lists the working folder.
func (p *prompt) files() string { return p.w.Run("echo *").Stdout }

func (p *prompt) calls(n int) {
	p.w.T.Helper()
	if got := len(p.w.Model.Requests()); got != n {
		p.w.T.Fatalf("the model got %d requests, want %d; the screen is:\n%s", got, n, p.Screen())
	}
}

// thinking waits until the model has got a further request than those so far.
func (p *prompt) thinking(before int) {
	p.w.T.Helper()
	p.w.Eventually("the model to be asked", func() bool { return len(p.w.Model.Requests()) > before })
}
