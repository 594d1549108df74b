package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"hmm/tests/internal/rig"
)

const aichatConfig = `model: scripted:scripted
save_session: true
clients:
  - {type: openai-compatible, name: scripted, api_base: "%s/v1", api_key: none, models: [{name: scripted}]}
`

const modsConfig = `default-api: openai
default-model: scripted
apis:
  openai: {base-url: "%s/v1", api-key: none, models: {scripted: {max-input-chars: 100000}}}
`

func agent(b *bench) {
	h := b.realHome()
	defer h.Close()
	url := h.Model.URL
	h.Env = append(h.Env, "AGENT_MODEL=scripted", "OPENAI_BASE_URL="+url+"/v1", "ANTHROPIC_BASE_URL="+url, "HMM_BASE_URL="+url+"/v1",
		"OPENAI_API_KEY=none", "ANTHROPIC_API_KEY=none", "XDG_CONFIG_HOME="+filepath.Join(h.Home, ".config"))
	for name, config := range map[string]string{"aichat/config.yaml": aichatConfig, "mods/mods.yml": modsConfig} {
		path := filepath.Join(h.Home, ".config", name)
		check(os.MkdirAll(filepath.Dir(path), 0o700))
		check(os.WriteFile(path, fmt.Appendf(nil, config, url), 0o600))
	}
	hmm := func(provider string) command { return command{b.bin("hmm"), "--provider", provider, "--new", "why?"} }

	for _, provider := range []string{"openai", "anthropic"} {
		b.compare(h, row{"A turn with `--provider " + provider + "`", "`codex exec`", 0.1, 40}, hmm(provider), codexExec("why?"))
	}
	const what = "A turn with `--provider compatible`"
	if mods, ok := peer("mods"); ok {
		b.compare(h, row{what, "mods", 1, 200}, hmm("compatible"), command{mods, "--quiet", "why?"})
	}
	if aichat, ok := peer("aichat"); ok {
		b.compare(h, row{what, "aichat with a session", 0, 200}, hmm("compatible"), command{aichat, "--session", "s", "--empty-session", "why?"})
	}
	times := interleave(15, resumption(b, h, 1000), resumption(b, h, 100))
	report(row{what: "Resuming 1,000 turns in `hmm-agent`", peer: "100 turns", target: 10}, times[0], times[1], 0)
}

// resumption measures a turn on a thread of the given length, where each turn ran a command.
func resumption(b *bench, h *rig.Home, turns int) func() time.Duration {
	source := command{b.bin("hmm-agent"), "--provider", "openai"}
	events := must(prepare(h, append(source, "--danger", "[[run seq 100]]")).Output())
	id := gjson.GetBytes(events, `..#(type=="thread.started").thread_id`).Str
	path := must(filepath.Glob(filepath.Join(h.Home, ".codex/sessions/*/*/*/*"+id+".jsonl")))[0]
	first := must(os.ReadFile(path))
	one := first[bytes.IndexByte(first, '\n')+1:]
	long := slices.Concat(first, bytes.Repeat(one, turns-1))
	return func() time.Duration {
		check(os.WriteFile(path, long, 0o600))
		return timed(h, append(source, "--resume", id, "why?"))
	}
}
