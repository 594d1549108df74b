package tests

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestProcLogsAreFilteredPagedAndSafe(t *testing.T) {
	w := procWorld(t, "")
	w.Write("talk", `seq 200; printf '\033]0;title\007\033[31mred\033[0m \302\233 \007\177\n' >&2`)
	r := w.Run(`hmm-proc run a -- sh talk`).Says(`red \u009b \x07\x7f`).Omits("\x1b")
	r.Check(strings.HasPrefix(r.Stdout, "1\n2\n") && strings.HasSuffix(r.Stdout, "\n200\n"), "all of stdout")
	for flags, want := range map[string]string{
		"-s stdout -n 2": "199\n200\n", "-s stdout -m '^50$' --context 1": "49\n50\n51\n", "-s stdout --limit-bytes 5": "200\n",
		"-s system -n 1 --since 1h": "[exited with status 0]\n", "--since 1ms -m 200": "", "-s stderr": `red \u009b \x07\x7f` + "\n",
	} {
		r = w.Run(`sleep .01; hmm-proc logs a ` + flags)
		r.Check(r.Stdout == want, want)
	}
	r = w.Run(`hmm-proc logs a -j -s stderr`).Omits("\u009b").Omits("\x7f")
	r.Check(gjson.Get(r.Stdout, "entries.0.text").Str == "red \u009b \a\x7f\n", "the same text once decoded")

	page := gjson.Parse(w.Run(`hmm-proc logs a -j -s stdout --after-cursor 0 --limit-bytes 4`).Stdout)
	next := `hmm-proc logs a -s stdout --limit-bytes 4 --after-cursor ` + page.Get("next").Raw + ` --session-id ` + page.Get("session_id").Str
	r = w.Run(`hmm-proc restart a >&2 && ` + next).Says("there is more")
	r.Check(r.Stdout == "3\n4\n" && page.Get("more").Bool(), "the next page")
	w.Try(`hmm-proc remove a && hmm-proc run a -- sh talk && ` + next).Exits(1).Says("log that is gone")
}

func TestProcFollowersStayAcrossARestart(t *testing.T) {
	w := procWorld(t, `  a: {argv: [sh, -c, 'echo hello; exec sleep 600'], ready: {match: hello}}`)
	w.Run(`hmm-proc up && hmm-proc logs -f a | head -1; test ${PIPESTATUS[0]} = 141`)
	follower := w.Start(`hmm-proc logs -f >seen`)
	w.Eventually("the first line", func() bool { return w.Read("seen") == "a | hello\n" })
	w.Run(`hmm-proc stop a && hmm-proc start a`)
	w.Eventually("the second", func() bool { return w.Read("seen") == "a | hello\na | hello\n" })
	w.Run(`hmm-proc remove a`)
	follower.Wait().Exits(0).Says("a | [stopped]\na | [started")
}

func TestProcInputAnswersAPrompt(t *testing.T) {
	w := procWorld(t, `
  a: {argv: [sh, -c, 'printf "Name? "; read n </dev/tty; printf "Age? "; read a; echo "<$n $a>"'], tty: true}
  b: {argv: [sleep, 600]}`)
	w.Run(`hmm-proc up && hmm-proc wait a -m 'Name\?' && hmm-proc input a --text $'Bo\n' &&
		hmm-proc wait a -m Age && hmm-proc input a --base64 Nwo= && hmm-proc wait a -m '^<.*>$'`).Prints("<Bo 7>\n")
	w.Try(`hmm-proc input b --text x`).Exits(1).Says("tty: true")
	w.Try(`hmm-proc wait a && hmm-proc input a --text x`).Exits(1).Says("not running")
	w.Run(`echo piped | hmm-proc run --tty c -- tr a-z A-Z`).Prints("PIPED\n")
}

func TestProcOnATerminal(t *testing.T) {
	w := procWorld(t, `  web: {argv: [sh, -c, 'echo serving; exec sleep 600'], ready: {match: serving}}`)
	screen := w.Terminal(100, 30)
	screen.Enter("hmm-proc up")
	screen.Await("web | serving")
	screen.Press("C-c")
	screen.AwaitPrompt()
	screen.Run("hmm-proc list")
	screen.Await("web   running (ready)")

	screen.Enter(`hmm-proc run job -- sh -c 'echo wor""king; exec sleep 600'`)
	screen.Await("\nworking")
	screen.Press("C-c")
	w.Eventually("Ctrl-C to stop it", func() bool { return procField(w, "job", "state").Str == "stopped" })

	screen.AwaitPrompt()
	screen.Enter(`hmm-proc run --tty ask -- sh -c 'read a; echo "<$a>"; exec sleep 600'`)
	screen.Await("read a; echo \"<$a>\"; exec sleep 600']")
	screen.Enter("typed")
	screen.Await("\ntyped\n<typed>")
	screen.Press("C-]")
	screen.Await("ask is still running")
}

func TestProcDescribesItself(t *testing.T) {
	w := procWorld(t, "")
	w.Run(`hmm-proc version -j`).Prints(`{"schema_version":1,"version":"`).Prints("build_time")
	w.Run(`hmm-proc skill`).Prints("---\nname: hmm-proc\n")
	w.Run(`hmm-proc --help && hmm-proc logs -h`).Prints("  signal NAME SIGNAL").Prints("--after-cursor")
	w.Try(`hmm-proc up -j`).Exits(1).Prints("manifest_missing")
}
