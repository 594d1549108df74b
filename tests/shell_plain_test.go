package tests

import (
	"strings"
	"testing"

	"hmm/tests/internal/rig"
)

func TestShellWithoutTheIntegration(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.load, p.start = "", "env SHELL="+strings.TrimSpace(p.w.Run("command -v "+p.name).Stdout)+" "+p.start
		p.open()
		p.Enter("hmm --do '" + p.suggests("echo $BASH_VERSION $ZSH_VERSION $FISH_VERSION >>version; exit 4") + "'")
		p.choose("e")
		p.Await("hmm edit")
		p.Type("2")
		p.Await("exit 42")
		p.Press("C-d")
		p.choose("r")
		p.idle()
		p.want(p.value("echo "+p.status), "42")
		p.want(p.w.Read("version"), p.value("echo $"+strings.ToUpper(p.name)+"_VERSION"))
		p.want(p.next(), "status 42")
		p.do("hmm --fix")
		p.want(p.Screen(), "no command is on record")
	})
}

func TestShellCommandForAHostRunsThere(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.w.Write("../bin/ssh", "#!/bin/sh\n[ \"$1\" = -t ] || { echo hmm-remote-started; exec cat >/dev/null; }\nprintf '%s\\n' \"$@\" >sent\n")
		p.w.Run("chmod +x ../bin/ssh")
		p.start = "env PATH=" + p.w.Path("../bin") + ":" + strings.TrimSpace(p.w.Run("echo $PATH").Stdout) + " " + p.start
		p.open()
		const command = `only-there 'a\\b' $HOME; rm old`
		p.w.Write("old", "")
		p.Enter("hmm --host box --do '" + p.suggests(command) + "'")
		p.want(p.choose("yes"), "  ssh -t box '", "It is destructive: `rm old`", "NOT Not installed")
		p.w.Eventually("ssh", func() bool { return p.w.Read("sent") == "-t\nbox\n"+command+"\n" })
		p.want(p.files(), "old")
	})
}

func TestShellCommandWithNoTerminalIsPrinted(t *testing.T) {
	onEachCodex(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Write("kept", "")
		do := func(answer string) rig.Result { return w.Try("echo yes | hmm --do '" + scripted(w, 0, answer) + "'") }
		r := do(fenced("rm kept")).Exits(0).Says("It is destructive")
		r.Check(r.Stdout == "rm kept\n" && w.Exists("kept"), "only the command, and not run")
		do("`ls -l`").Exits(0).Prints("ls -l\n")
		do("I cannot tell.").Exits(1).Says("I cannot tell.").Says("not one command")
		r = do(fenced("echo 'open")).Exits(1).Says("does not parse")
		r.Check(r.Stdout == "", "no command")

		w.Write("~/.config/hmm/config.toml", "blocked_commands = ['git push --force']\nallowed_commands = ['git', 'echo']\n")
		do(fenced("git push origin --force")).Exits(1).Says("blocked_commands forbids")
		do(fenced("echo git push --force")).Exits(0)
		do(fenced("git log | less")).Exits(1).Says("does not cover `less`")
	})
}

func TestShellExplainIsGroundedAndRunsNothing(t *testing.T) {
	onEachCodex(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Write("../bin/frob", "#!/bin/sh\necho frob was run; touch ~/ran\n")
		w.Write("../bin/tldr", "#!/bin/sh\n[ $1 = frob ] && echo an example of frob\n")
		w.Write("../bin/man", "#!/bin/sh\n[ $1 = frob-twist ] && printf 'FROB\\n  -\\b-z\\bz  turns it left\\n'\n")
		w.Run(`chmod +x ../bin/*; PATH=$PWD/../bin:$PATH hmm /explain frob twist -z 'a b' '[[run frob]]'`).Says("reading man frob-twist, tldr frob")
		got := w.Model.Last()
		for _, want := range []string{"frob twist -z 'a b'", "-z  turns it left", "an example of frob"} {
			if !strings.Contains(got.Prompt(), want) {
				w.T.Errorf("want %q in:\n%s", want, got.Prompt())
			}
		}
		if w.Exists("~/ran") || strings.Contains(got.Body.Raw, "frob was run") {
			w.T.Error("the command was run")
		}
	})
}

func TestShellCommandFromEachProvider(t *testing.T) {
	onEachProvider(t, func(t *testing.T, w *rig.World, _ string) {
		rig.Need(t, "zsh")
		p := &prompt{dialect: dialects["zsh"], name: "zsh", w: w}
		p.open()
		p.Enter("# make it " + p.suggests("touch made"))
		p.choose("x")
		p.choose("r")
		p.Await("> touch made")
		p.idle()
		p.want(p.next(), "status 0:\ntouch made")
		p.want(p.files(), "made")
	})
}
