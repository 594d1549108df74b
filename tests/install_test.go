package tests

import (
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strings"
	"testing"

	"hmm/pipeline/term"
	"hmm/tests/internal/rig"
)

// installing returns a world with the real Codex and no hmm, and a copy of the
// source in ./src. Its go builds from the caches that built the tests.
func installing(t *testing.T) *rig.World {
	t.Helper()
	t.Parallel()
	w := build.Real(t, rig.NewCodex)
	caches, err := exec.Command("go", "env", "GOMODCACHE", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	modules, objects, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	for i := range w.Env {
		w.Env[i] = strings.Replace(w.Env[i], build.Bin+":", "", 1)
	}
	w.Env = append(w.Env, "GOMODCACHE="+modules, "GOCACHE="+objects, "GOPROXY=off", "GOFLAGS=-buildvcs=false")
	w.Patience *= 10 // a first build of everything is slow
	w.Run(`mkdir src && tar -C ` + term.Quote(rig.Root()) + ` --exclude=.git --exclude=dist -cf - . | tar -C src -xf - --no-same-owner`)
	return w
}

const converse = ` 'I am Zed' && hmm '[[say Hello]]'`

func TestInstallFromTheSourceAndUninstall(t *testing.T) {
	w := installing(t)
	w.Env = append(w.Env, "HMM_PREFIX="+w.Path("~/my prefix"))
	w.Write("~/my prefix/bin/other", "not hmm's")
	w.Run(`src/install.sh`).Prints("export PATH='" + w.Path("~/my prefix/bin") + "'")
	w.Run(`rm -r src/cmd; PATH=$HMM_PREFIX/bin:$PATH; hmm`+converse).Prints("Hello").Check(remembers(w, "Zed"), "one thread")
	w.Run(`ln -s "$HMM_PREFIX/bin/hmm" linked && ./linked hi`).Prints("ok")
	w.Run(`cd "$HMM_PREFIX"; bin/hmm-render share/hmm/examples/tarball.jsonl`).Prints("tar -czf")
	w.Run(`cd "$HMM_PREFIX"; ls libexec/hmm-codex share/man/man1/hmm.1 share/man/man5/hmm-events.5 share/zsh/site-functions/_hmm`)

	w.Try(`src/install.sh`).Exits(1).Says("the build failed")
	w.Run(`"$HMM_PREFIX/bin/hmm" hi`)
	r := w.Run(`sh -s -- --uninstall <src/install.sh >/dev/null; cd "$HMM_PREFIX"; find . ! -type d`)
	r.Check(r.Stdout == "./bin/other\n" && w.Exists("~/.local/state/hmm/index.tsv"), "only hmm's programs removed")
	w.Try(`src/install.sh --uninstall`).Exits(1).Says("not installed")

	w.Run(`cd ` + term.Quote(rig.Root()) + ` && CGO_ENABLED=0 GOBIN=~/gobin go install -trimpath ./cmd/... && ~/gobin/hmm hi`).Prints("ok")
}

func TestInstallPipedToShFromGitOrAnArchive(t *testing.T) {
	w := installing(t)
	w.Try(`cd src && sh <install.sh`).Exits(1).Says("HMM_TARBALL_URL or HMM_REPO")
	w.Run(`tar -czf src.tar.gz src && cd src && git init -q -b main && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm all &&
		git branch stable && git rm -qr cmd && git -c user.name=t -c user.email=t@example.com commit -qm broken`)
	w.Try(`HMM_REPO=file://$PWD/src HMM_REF=nothing sh <src/install.sh`).Exits(1).Says("no branch")
	w.Run(`HMM_REPO=file://$PWD/src HMM_REF=stable sh <src/install.sh && PATH=~/.local/bin:$PATH && hmm` + converse).Prints("Hello")
	w.Run(`HMM_TARBALL_URL=file://$PWD/src.tar.gz HMM_BIN_DIR=elsewhere HMM_MAN_DIR=pages sh <src/install.sh && elsewhere/hmm hi`).
		Check(w.Exists("pages/hmm.1") && !w.Exists("~/.local/bin/hmm"), "the files moved")
}

func TestInstallWithCodex(t *testing.T) {
	w := installing(t)
	codex, _ := rig.Codex(rig.NewCodex)
	// This npm gives the copy that the tests have already, so that nothing is downloaded.
	w.Write("bin/npm", "#!/bin/sh\necho \"$@\" >"+w.Path("npm.args")+"\nmkdir -p \"$4\" && ln -s "+codex+"/.. \"$4/node_modules\"\n")
	// The README's first command, less the login, which would need a browser.
	first := strings.Replace(examples(t, "README.md", "sh install")[0], "codex login", "codex --version", 1)
	w.Run(`chmod +x bin/npm; PATH=$PWD/bin:${PATH#*:}; cd src; `+first).
		Prints("codex-cli "+rig.NewCodex+"\nok\n").Check(strings.HasSuffix(w.Read("npm.args"), ".local/lib/hmm/codex @openai/codex\n"), "Codex from npm")
	w.Run(`src/install.sh --uninstall`).Check(!w.Exists("~/.local/lib/hmm") && !w.Exists("~/.local/bin/codex") && w.Exists(codex), "Codex removed")
}

func TestInstallAVerifiedReleaseWithNoGoAndNoRoot(t *testing.T) {
	w := installing(t)
	w.Run(`cd src && host=$(go env GOOS)/$(go env GOARCH) && go run ./packaging ../dist $host && cp -R . ../copy && cd ../copy &&
		chmod -R g+w . && go run ./packaging ../again $host && cmp ../dist/SHA256SUMS ../again/SHA256SUMS`)

	// Another user cannot read the cache, so all that it needs goes into a public folder.
	public, err := os.MkdirTemp("/var/tmp", "hmm-test-") //nolint:usetesting // t.TempDir is private
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(public) })
	codex, _ := rig.Codex(rig.NewCodex)
	w.Run(`cp -R dist src/install.sh ~/.codex ` + public + ` && cp -R ` + codex + `/../@openai/codex-*/vendor/* ` + public + `/codex && chmod -R a+rwX ` + public)
	as := "env"
	if os.Getuid() == 0 {
		rig.Need(t, "setpriv")
		nobody, _ := user.Lookup("nobody")
		as = "setpriv --reuid=" + nobody.Uid + " --regid=" + nobody.Gid + " --clear-groups env"
	}
	run := func(script string) rig.Result {
		return w.Try(`cd ` + public + ` && ` + as + ` HOME=$PWD TMPDIR=$PWD PATH=$PWD/.local/bin:$PWD/codex/bin:$PWD/trap:/usr/bin:/bin sh -c ` + term.Quote(script))
	}
	install := strings.Replace(examples(t, "docs/install.md", "sh release")[0], "linux-amd64", runtime.GOOS+"-"+runtime.GOARCH, 1)
	install = strings.TrimSpace(install)
	run(`mkdir trap && ln -s /bin/false trap/go && `+install+` && hmm`+converse).Exits(0).Prints("Hello").Check(remembers(w, "Zed"), "one thread")
	run(`echo >>"$(echo dist/*.tar.gz)"; ` + install).Exits(1).Says("does not match its checksum")
	run(`rm dist/SHA256SUMS; ` + install).Exits(1)
	run(`hmm again`).Exits(0)
}
