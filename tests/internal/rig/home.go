package rig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hmm/tests/internal/model"
)

// CodexConfig points Codex at a scripted model. Without the lines on
// analytics, plugins and apps, Codex would try to reach outside hosts.
const CodexConfig = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
model_providers.scripted.name = "scripted"
model_providers.scripted.base_url = "%s/v1"
model_providers.scripted.wire_api = "responses"
model_providers.scripted.request_max_retries = 1
model_providers.scripted.stream_max_retries = 1
`

// Home is a throwaway user, whose Codex talks to a scripted model.
type Home struct {
	Dir   string // holds home, work and tmp
	Home  string
	Work  string
	Env   []string
	Model *model.Server
}

// NewHome makes a user with hmm and the codex in codexDir on its PATH. Its
// calls share the session "test", wherever they come from.
func (b Build) NewHome(codexDir string) (*Home, error) {
	dir, err := os.MkdirTemp(b.Dir, "")
	if err != nil {
		return nil, err
	}
	h := &Home{Dir: dir, Home: filepath.Join(dir, "home"), Work: filepath.Join(dir, "work"), Model: model.Start()}
	h.Env = []string{
		"HOME=" + h.Home, "TMPDIR=" + filepath.Join(dir, "tmp"), "PATH=" + b.Bin + ":" + codexDir + ":" + os.Getenv("PATH"),
		"LANG=C.UTF-8", "TERM=xterm", "SHELL=/bin/bash", "HMM_SESSION=test", "GORACE=atexit_sleep_ms=0 halt_on_error=1",
		// Whatever a program would fetch from outside ends at our own server.
		"HTTPS_PROXY=" + h.Model.URL, "HTTP_PROXY=" + h.Model.URL, "NO_PROXY=127.0.0.1,localhost",
	}
	return h, errors.Join(
		os.Mkdir(h.Work, 0o755), os.Mkdir(filepath.Join(dir, "tmp"), 0o755), os.MkdirAll(filepath.Join(h.Home, ".codex"), 0o755),
		os.WriteFile(filepath.Join(h.Home, ".codex/config.toml"), fmt.Appendf(nil, CodexConfig, h.Model.URL), 0o644),
	)
}

// Close stops the model and removes the folders.
func (h *Home) Close() {
	h.Model.CloseClientConnections()
	h.Model.Close()
	_ = os.RemoveAll(h.Dir) // the build's own removal gets what is left
}
