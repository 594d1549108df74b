package tests

import (
	"strings"
	"testing"
)

func TestShellQuestionIsSentAsTyped(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open(p.load)
		const typed = `what's $PATH for?! !! $(touch made) "a  * \ [[say It finds programs.]]`
		p.do("# " + typed)
		p.want(p.Screen(), "It finds programs.", "NOT "+offered, "NOT not found")
		p.want(p.w.Model.Last().Prompt(), "</hmm_instructions>\n\n"+typed, "for "+p.name+" on ")
		p.want(p.value(p.history), "# "+typed)
		p.want(p.value("hmm /history show"), "what's $PATH", "NOT fenced")

		p.do("## a comment's text")
		p.do("#another")
		p.do("# ")
		p.want(p.Screen(), "NOT not found")
		p.want(p.files(), "NOT made")
		p.calls(1)

		p.do("# two " + p.says(fenced("touch a")+fenced("touch b")))
		p.do("# python " + p.says("```python\nprint(1)\n```"))
		p.do("# output " + p.says("```\ntotal-nonsense 12\n```"))
		p.want(p.Screen(), "NOT "+offered)
	})
}

func TestShellCommentsInBlocksAreNoQuestions(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open()
		p.Paste("# make one\ntouch one")
		p.Await("touch one")
		p.Press("Enter")
		p.w.Eventually("the paste to run", func() bool { return p.w.Exists("one") })
		p.idle()

		p.Type("# unmarked, as some terminals paste\rtouch two\r")
		p.w.Eventually("the unmarked paste to run", func() bool { return p.w.Exists("two") })
		p.idle()

		p.Enter("echo 'first")
		p.Await("first")
		p.Enter("# inside")
		p.Await("# inside")
		p.Enter("' >three")
		p.w.Eventually("the string to end", func() bool { return strings.Contains(p.w.Read("three"), "first\n# inside") })
		p.idle()
		p.calls(0)
	})
}

func TestShellRunsTheCommandItself(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open()
		p.w.Write("sub/file", "")
		const command = `cd sub; greet "you!x" >>said; sh -c 'exit 7'`
		p.Enter("# go " + p.suggests(command))
		p.want(p.choose("r"), "  "+command+"\n", "It may change things.", "NOT Not installed")
		p.Until("the command", func(string) bool { return p.w.Read("sub/said") == "hello from you!x\n" })
		p.idle()
		p.want(p.value("echo "+p.status+" $PWD"), "7 "+p.w.Path("sub"))
		p.want(p.next(), "ended with status 7:\n"+command)
		p.want(p.next(), "NOT status 7")

		p.Enter("hmm --do '" + p.suggests("cd ..") + "'")
		p.choose("r")
		p.idle()
		p.want(p.value("echo $PWD/"), p.w.Work+"/", "NOT sub")
		p.want(p.value(p.history), command, "cd ..\n", "hmm --do")

		// In a longer line it runs in its place.
		p.Enter("hmm --do '" + p.suggests("cd sub; greet again >>said; false") + "' || cp said copy")
		p.choose("r")
		p.idle()
		p.want(p.w.Read("sub/copy"), "hello from again")
		p.want(p.next(), "ended with status 1")
		if p.name != "fish" {
			p.want(p.value(p.history), "cp said copy", "greet again")
		}
		p.want(p.w.Run("ls -A ~/.local/state/hmm/shell ~").Stdout, "NOT tty-", "NOT _history")
	})
}

func TestShellCancelEditAndExplain(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open()
		p.Enter("hmm --do '[[pace 1000 0]]" + p.suggests("touch early") + "' && touch after")
		p.thinking(0)
		p.Type("r\r")
		p.choose("")
		p.idle()
		p.want(p.next(), "did not run this command:\ntouch early")

		p.Enter("# make " + p.suggests("touch made"))
		p.choose("x")
		p.choose("e")
		p.want(p.w.Model.Last().Prompt(), "part by part", "\ntouch made\n")
		p.line("touch made")
		p.want(p.files(), "NOT made", "NOT early", "NOT after")
		p.Enter("-by-me")
		p.w.Eventually("the edited command", func() bool { return p.w.Exists("made-by-me") })
		p.idle()
		p.want(p.next(), "took this command to edit", "NOT by-me")

		before := len(p.w.Model.Requests())
		p.Enter("# slow [[pace 60000 0]]")
		p.thinking(before)
		p.Press("C-c")
		p.idle()
		p.want(p.value("echo still here"), "still here")
		p.calls(before + 1)
	})
}

func TestShellDestructiveNeedsYes(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open("alias tidy='rm -r'")
		p.w.Write("junk/file", "")
		command := map[bool]string{false: "echo hi && tidy junk", true: "echo (echo hi); and tidy junk"}[p.name == "fish"]
		p.Enter("echo piped data | hmm --do '" + p.suggests("ls junk") + "'")
		p.want(p.choose("r"), "It only reads.")
		p.want(p.idle(), "\nfile\n")
		p.want(p.w.Model.Last().Prompt(), "<attachment>\npiped data")

		p.Enter("# tidy up " + p.suggests(command))
		p.want(p.choose("y"), "It is destructive: `rm -r junk`", "Type yes")
		p.choose("r")
		p.offer()
		p.want(p.files(), "junk")
		p.Enter("yes")
		p.w.Eventually("the folder to go", func() bool { return !p.w.Exists("junk") })
		p.idle()

		p.Enter("hmm --do '" + p.suggests("touch broken; echo 'open") + "'")
		p.want(p.choose("yes"), "It does not parse")
		p.choose("c")
		p.idle()
		p.Enter("hmm --do '" + p.suggests("no-such-tool -x") + "'")
		p.want(p.choose("c"), "Not installed here: no-such-tool")
		p.want(p.files(), "NOT broken")
	})
}

func TestShellKeyReplacesTheWords(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open()
		p.Type("it's $HOME [[pace 1000 0]]" + p.suggests("touch keyed"))
		p.Press("M-m")
		p.thinking(0)
		p.Press("Enter")
		p.line("touch keyed")
		p.want(p.w.Model.Last().Prompt(), "\nit's $HOME")
		p.Enter(" too")
		p.w.Eventually("the Enter typed ahead to be dropped", func() bool { return p.w.Exists("too") })
		p.idle()

		p.Type("touch words [[status 400]]")
		p.Press("M-m")
		p.Await("scripted failure")
		p.line("touch words [[status 400]]")
		p.Press("C-u")

		before := len(p.w.Model.Requests())
		p.Type("touch slow [[pace 60000 0]]")
		p.Press("M-m")
		p.thinking(before)
		p.Press("C-c")
		p.Until("the words to be editable", func(screen string) bool {
			p.Type("+")
			return strings.Contains(screen, "> touch slow [[pace 60000 0]]+")
		})
		p.Press("C-u")

		p.Type(p.suggests("rm keyed"))
		p.Press("M-m")
		p.want(p.line("rm keyed"), "It is destructive")
		p.want(p.files(), "keyed", "NOT words", "NOT slow")
	})
}

func TestShellWorksAlikeWithViKeys(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open(p.vi)
		p.Enter("# insert " + p.suggests("touch one"))
		p.choose("r")
		p.w.Eventually("the command", func() bool { return p.w.Exists("one") })
		p.idle()

		question := "# normal " + p.suggests("touch two")
		p.Type(question + "Z")
		p.line(question + "Z")
		cursor := func() string { return p.Tmux("display-message", "-p", "#{cursor_x}") }
		inserting := cursor()
		p.Press("Escape")
		p.w.Eventually("normal mode", func() bool { return cursor() != inserting })
		p.Press("x")
		p.line(question)
		p.Press("Enter")
		p.choose("e")
		p.line("touch two")
		p.Press("Enter")
		p.w.Eventually("the command", func() bool { return p.w.Exists("two") })
		p.idle()
		p.want(p.next(), "status 0:\ntouch two")

		p.Type(p.suggests("touch three"))
		p.Press("M-m")
		p.line("touch three")
	})
}

func TestShellFixReadsThePane(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.open()
		p.w.Write("fail", "echo ran >>runs; echo 'no such thing: sh fail'; exit 3\n")
		p.do("echo private")
		p.do("hmm --fix")
		p.want(p.Screen(), "`echo private` succeeded")
		p.do("sh fail")
		p.do("# unrelated")
		p.want(p.w.Model.Last().Body.Raw, "NOT sh fail", "NOT echo private")

		p.Enter("hmm --fix '" + p.suggests("touch fixed") + "'")
		p.want(p.choose("r"), "sending `sh fail`, its status 3, its directory, 1 line of output from the tmux pane", "Try this")
		p.want(p.w.Model.Last().Prompt(), "Command: sh fail\nStatus: 3\nDirectory: "+p.w.Work+"\nOutput:\nno such thing: sh fail\n</", "NOT private")
		p.w.Eventually("the fix", func() bool { return p.w.Exists("fixed") })
		p.idle()

		p.do("sh fail 2>&1 | hmm --fix")
		p.want(p.w.Model.Last().Prompt(), "Command: sh fail 2>&1\nDirectory", "no such thing")
		p.do("sh fail || hmm --fix")
		p.want(p.w.Model.Last().Prompt(), "Command: sh fail\nDirectory", "Output:\nno such thing: sh fail\n</")
		p.want(p.w.Read("runs"), "ran\nran\nran\n", "NOT ran\nran\nran\nran")
	})
}

func TestShellFixRerunsOnlyWhenAsked(t *testing.T) {
	inEachShell(t, func(_ *testing.T, p *prompt) {
		p.start = "env -u TMUX " + p.start
		p.open("alias broken='sh fail'")
		p.w.Write("fail", "echo ran >>runs; echo the reason >&2; exit 3\n")
		p.do("broken")
		for i, reply := range []string{"", "y"} {
			p.Enter("hmm --fix")
			p.Until("the question", func(screen string) bool { return strings.Count(screen, "send its output? [y/N]") > i })
			p.Enter(reply)
			p.idle()
		}
		p.want(p.w.Model.Requests()[0].Prompt(), "Command: broken\nStatus: 3", "NOT the reason")
		p.want(p.w.Model.Last().Prompt(), "Command: broken\nStatus: 3", "Output:\nthe reason")
		p.want(p.w.Read("runs"), "ran\nran\n", "NOT ran\nran\nran")
	})
}
