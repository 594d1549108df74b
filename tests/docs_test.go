package tests

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// examples returns the code blocks of a page that are marked exactly so.
func examples(t *testing.T, name, mark string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?ms)^```"+mark+"\n(.*?)^```$").FindAllStringSubmatch(page(t, name), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func pages() []string {
	names, _ := fs.Glob(os.DirFS(rig.Root()), "docs/*.md")
	return append(names, "README.md")
}

// TestTheExamplesInTheDocsRun runs each sh block, and loads each toml block as
// the config and each yaml block as a manifest. The install tests run the blocks
// that install something.
func TestTheExamplesInTheDocsRun(t *testing.T) {
	t.Parallel()
	for _, name := range pages() {
		scripts := examples(t, name, "sh")
		if len(scripts) == 0 {
			if !slices.Contains([]string{"architecture.md", "install.md", "performance.md", "state.md"}, filepath.Base(name)) {
				t.Errorf("%s has no examples", name)
			}
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := withProc(agentWorld(build.Real(t, rig.NewCodex), "codex"), "")
			if name == "docs/remote.md" {
				w.Host("bash")
			}
			w.Env = append(w.Env, "HMM_INSTRUCTIONS=[[say A tarball:\n```sh\ntar --version\n```]]", "npm_config_update_notifier=false",
				"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
			w.Write("package.json", `{"scripts": {"start": "echo an error; echo listening on 3000; sleep 600"}}`)
			w.Run(`cp -R '` + rig.Root() + `/examples' . && echo Why | tee prompt.md a.txt >b.txt && git add . && git commit -qm one &&
				echo more >>a.txt && git add a.txt && echo more >>b.txt`)
			for _, script := range scripts {
				// The command in front of --fix is meant to fail.
				script = strings.NewReplacer("http://localhost:11434", w.Model.URL, "tar -xf missing.tar 2>&1", "{ ! tar -xf missing.tar 2>&1; }").Replace(script)
				r := w.Run("set -e\n" + script)
				r.Check(!regexp.MustCompile(`(?m)^(error|hmm-\w+):`).MatchString(r.Stderr), "no error inside a pipe")
			}
			for _, config := range examples(t, name, "toml") {
				w.Write("example.toml", config)
				w.Run(`hmm --config-file example.toml --show-config`).Prints("example.toml:")
			}
			for _, manifest := range examples(t, name, "yaml") {
				w.Write("hum.yaml", manifest)
				w.Run(`hmm /proc list`).Prints("not_started")
			}
		})
	}
}

func TestTheLinksInTheDocsLeadToFiles(t *testing.T) {
	t.Parallel()
	for _, name := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(page(t, name), -1) {
			if _, err := os.Stat(filepath.Join(rig.Root(), filepath.Dir(name), link[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		if name != "README.md" && !strings.Contains(page(t, "README.md"), "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}
