package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hmm/tests/internal/picture"
	"hmm/tests/internal/rig"
)

// TestTheConversationInTheREADME holds it with the real Codex. With UPDATE=1 it
// also saves the README's picture and the example log.
func TestTheConversationInTheREADME(t *testing.T) {
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	w.Write("site/index.html", "<h1>Hello</h1>\n")
	w.Write("site/style.css", "h1 { color: teal }\n")
	term := w.Terminal(76, 40)
	// The script travels in the instructions, where the screen does not show it.
	turn := func(line, script string) {
		w.Write("~/.config/hmm/config.toml", "instructions = '''[[pace 400 10]]"+script+"'''")
		before := strings.Count(term.Screen(), " total")
		term.Enter(line)
		term.Until("the footer", func(screen string) bool { return strings.Count(screen, " total") > before })
		term.AwaitPrompt()
	}
	turn(`hmm "make site a tarball"`, "[[run ls site]] [[say This packs both files, compressed:\n\n```sh\ntar -czf site.tar.gz site\n```\n\n"+
		"This turn is **read-only**, so I have not run it.]]")
	turn(`hmm --write "now do it"`, "[[run tar -czf site.tar.gz site]] [[say Done: `site.tar.gz`.]]")
	if !w.Exists("site.tar.gz") {
		t.Fatalf("no tarball:\n%s", term.Screen())
	}
	if os.Getenv("UPDATE") != "" {
		w.Write(filepath.Join(rig.Root(), "docs/hmm.svg"), picture.SVG(term.Screen("-e"), 76))
		log := w.Run(`cat ~/.local/state/hmm/transcripts/*`).Stdout
		w.Write(filepath.Join(rig.Root(), "examples/tarball.jsonl"), strings.ReplaceAll(log, w.Work, "/home/user"))
	}
}

// TestTheExamplesInTheDocsRun runs each sh block that calls hmm, and loads each
// toml block as the config. A block marked "sh" with more after it is left out:
// it installs something, or needs a terminal or an account.
func TestTheExamplesInTheDocsRun(t *testing.T) {
	t.Parallel()
	block := regexp.MustCompile("(?ms)^```(sh|toml)\n(.*?)^```$")
	for _, page := range []string{"README.md", "docs/usage.md", "docs/scripting.md", "docs/safety.md", "docs/remote.md", "docs/configuration.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text, _ := os.ReadFile(filepath.Join(rig.Root(), page))
			examples := block.FindAllStringSubmatch(string(text), -1)
			if len(examples) == 0 {
				t.Fatal("no examples")
			}
			w := build.Real(t, rig.NewCodex)
			if page == "docs/remote.md" {
				w.Host("bash")
			}
			w.Env = append(w.Env, "HMM_INSTRUCTIONS=[[say A tarball:\n```sh\ntar --version\n```]]",
				"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
			w.Run(`cp -R '` + rig.Root() + `/examples' . && echo Why | tee prompt.md a.txt >b.txt && git init -q && git add . && git commit -qm one &&
				echo more >>a.txt && git add a.txt && echo more >>b.txt`)
			for _, example := range examples {
				if example[1] == "sh" {
					w.Run("set -e\n" + example[2])
					continue
				}
				w.Write("example.toml", example[2])
				w.Run(`hmm --config-file example.toml --show-config`).Prints("example.toml:")
			}
		})
	}
}
