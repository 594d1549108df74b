package tests

import (
	"strings"
	"testing"

	"hmm/tests/internal/rig"
)

func TestShellLeavesOthersAlone(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.base += "\n" + p.hook
		p.w.Write("~/statuses", "")
		p.w.Write("said", "")
		p.w.Write("../bin/hmm", "#!/bin/sh\necho \"$*\" >>~/started\nexec "+build.Bin+"/hmm \"$@\"\n")
		p.w.Run("chmod +x ../bin/hmm")
		p.start = "env PATH=" + p.w.Path("../bin") + ":" + strings.TrimSpace(p.w.Run("echo $PATH").Stdout) + " " + p.start
		strict := map[string]string{"bash": "set -u -o noclobber; alias read=false printf=false local=false", "zsh": "setopt nounset ksharrays noclobber"}
		p.open(strict[p.name], "alias hmm='hmm -q'", strings.Replace(p.load, "hmm", "command hmm", 1))
		p.do("sh -c 'exit 5'")
		p.want(p.value("echo "+p.status), "5")
		p.want(p.w.Read("~/statuses"), "5\n0\n")
		if p.name != "fish" {
			p.do("true last-word")
			p.want(p.value("echo $_"), "last-word")
		}
		p.want(p.value("env"), "NOT HMM_SHELL", "NOT exit 5")
		if started := p.w.Read("~/started"); strings.Count(started, "\n") != 2 {
			p.w.T.Fatalf("want hmm started only to load, twice; got:\n%s", started)
		}
		p.Enter("# once " + p.suggests("greet once >>said"))
		p.choose("r")
		p.w.Eventually("the command", func() bool { return p.w.Read("said") == "hello from once\n" })
		p.want(p.idle(), "NOT __hmm")
		p.calls(1)
	})
}

func TestShellStillRunsHmmInTheBackground(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open()
		p.Enter("hmm -n --once '[[pace 600000 0]]' >log 2>&1 &")
		p.thinking(0)
		p.want(p.value("jobs"), "pace 600000")
		p.Enter("kill %1; wait")
		p.Enter("hmm --do '" + p.suggests("cd /") + "'")
		p.choose("r")
		p.Await("> cd /")
	})
}

func TestShellBashKeepsOtherUsesOfEnter(t *testing.T) {
	t.Parallel()
	p := &prompt{dialect: dialects["bash"], name: "bash", w: build.Real(t, rig.NewCodex)}
	p.base += `; bind '"\C-m": "\C-e \C-j"'`
	p.open()
	p.Enter("read -e -p word: word; false")
	p.Await("\nword:")
	p.Enter("# secret")
	p.idle()
	p.do("hmm --fix")
	p.want(p.w.Model.Last().Prompt(), "Command: read -e -p word: word; false\nStatus: 1")
	p.want(p.value("bind -s"), `"\C-m": "\C-e \C-j"`)
	p.do("echo )")
	p.do("hmm --fix")
	p.want(p.w.Model.Last().Prompt(), "Command: echo )\nStatus: 2", "syntax error")
	p.calls(2)
}

// This is how bash-preexec, and the terminals that mark commands, find the line that runs.
func TestShellBashLeavesTheDebugTrapToTheCommand(t *testing.T) {
	t.Parallel()
	p := &prompt{dialect: dialects["bash"], name: "bash", w: build.Real(t, rig.NewCodex)}
	p.base += `; PROMPT_COMMAND='ready=1'; trap '[[ -z $ready ]] || echo "$BASH_COMMAND" >>~/seen; ready=' DEBUG`
	p.open()
	p.do("true one")
	p.do("true two")
	if seen := p.w.Read("~/seen"); seen != "true one\ntrue two\n" {
		t.Errorf("the trap saw:\n%s", seen)
	}
}

func TestShellSettings(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.w.Write("~/.config/hmm/config.toml", "hash_questions = false\nshell_binding = 'ctrl-x ctrl-h'\n")
		p.open()
		p.do("# only a comment")
		p.calls(0)
		p.Type(p.suggests("echo bound"))
		p.Press("C-x", "C-h")
		p.line("echo bound")
	})
}

// No package has bash 3.2, so this takes its branch in whichever bash is on PATH.
func TestShellOldBashSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	p := &prompt{dialect: dialects["bash"], name: "bash", w: build.Real(t, rig.NewCodex)}
	p.base += "; BASH_VERSION='3.2.57(1)-release'"
	p.open()
	p.want(p.Screen(), "need bash 4.4, and this is 3.2.57; --do works")
	p.do("# a comment")
	p.calls(0)
	p.Enter("hmm --do '" + p.suggests("cd /") + "'")
	p.choose("r")
	p.idle()
	p.want(p.value("echo $PWD."), "/.", "NOT work")
	p.Enter("hmm --do '" + p.suggests("echo later") + "'")
	p.choose("e")
	p.want(p.idle(), "press Up")
	p.Press("Up")
	p.line("echo later")
}
