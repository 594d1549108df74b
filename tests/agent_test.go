package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hmm/tests/internal/rig"
)

// agentWorld points every provider at the world's scripted model, and picks one.
func agentWorld(w *rig.World, provider string) *rig.World {
	url := w.Model.URL
	w.Env = append(w.Env, "HMM_PROVIDER="+provider, "AGENT_MODEL=scripted",
		"OPENAI_BASE_URL="+url+"/v1", "CHATGPT_BASE_URL="+url+"/backend-api/codex", "ANTHROPIC_BASE_URL="+url,
		"GEMINI_BASE_URL="+url+"/v1beta/openai/", "HMM_BASE_URL="+url+"/local/v1",
		"OPENAI_API_KEY=secret-key-openai", "ANTHROPIC_API_KEY=secret-key-anthropic",
		"GEMINI_API_KEY=secret-key-google", "HMM_COMPATIBLE_API_KEY=secret-key-compatible")
	return w
}

func newAgent(t *testing.T) *rig.World {
	t.Parallel()
	return agentWorld(build.Faked(t), "openai")
}

func onEachProvider(t *testing.T, test func(t *testing.T, w *rig.World, provider string)) {
	t.Parallel()
	for _, provider := range []string{"openai", "anthropic", "google", "compatible"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			test(t, agentWorld(build.Faked(t), provider), provider)
		})
	}
}

// agentSent checks that the newest request holds each text, or with a leading ! that it does not.
func agentSent(w *rig.World, texts ...string) {
	w.T.Helper()
	body := w.Model.Last().Body.Raw
	for _, text := range texts {
		if absent, negated := strings.CutPrefix(text, "!"); strings.Contains(body, absent) == negated {
			w.T.Fatalf("want %q of the request:\n%.6000s", text, body)
		}
	}
}

// agentDoes has the model run a command.
func agentDoes(w *rig.World, flags, command string) rig.Result {
	w.T.Helper()
	w.Write("~/prompt", "[[run "+command+" ]]")
	return w.Run(`hmm --new ` + flags + ` -f ~/prompt`)
}

// agentEvents returns a field of each event that has it.
func agentEvents(lines, path string) (values []string) {
	for line := range strings.Lines(lines) {
		if value := gjson.Get(line, path); value.Exists() {
			values = append(values, value.String())
		}
	}
	return values
}

const agentPicture = "\x89PNG\r\n\x1a\n-a-picture"

func TestAgentWritesCodexsEvents(t *testing.T) {
	onEachProvider(t, func(t *testing.T, w *rig.World, provider string) {
		r := w.Run(`hmm-agent --stream '[[run echo é-$((6*7)); exit 3]] [[say one two]]'`)
		got := strings.Join(agentEvents(r.Stdout, "type"), " ")
		r.Check(got == "hmm.turn thread.started turn.started item.started item.completed hmm.delta hmm.delta item.completed hmm.usage turn.completed", "other events than "+got)
		r.Prints(`"aggregated_output":"é-42\n","exit_code":3,"status":"failed"`).Prints(`{"type":"hmm.delta","item_id":"item_1","text":"one "}`)
		r.Prints(`"id":"item_1","type":"agent_message","text":"one two"`).Prints(`"provider":"` + provider + " " + w.Model.URL)
		r.Prints(`"usage":{"input_tokens":2000,"cached_input_tokens":200,"output_tokens":20`).Prints(`"context_tokens":1010`)
		agentSent(w, "Exit code: 3", "é-42", "man hmm-agent")
		if size := len(w.Model.Requests()[0].Body.Raw); size > 4000 {
			t.Errorf("a first request has %d bytes", size)
		}
		r.Check(w.Read("fake/calls") == "", "no Codex")
	})
}

func TestAgentRemembersAndCountsEachTurnAlone(t *testing.T) {
	onEachProvider(t, func(_ *testing.T, w *rig.World, _ string) {
		w.Run(`hmm '[[run echo fir$((0))st]] [[say noted]]'`).Prints("noted")
		w.Run(`hmm-agent --resume "$(hmm-session show --provider "$(hmm-agent --once hi | head -1 | jq -r .provider)")" again`).
			Prints(`"type":"hmm.usage","input_tokens":1000,`).Prints(`"usage":{"input_tokens":3000,`)
		agentSent(w, "fir0st", "noted", "again")
		w.Run(`hmm --once other; ls ~/.codex/sessions/*/*/* | wc -l | tr -d ' '`).Prints("\n1\n")
		agentSent(w, "!noted")
		w.Run(`hmm-render ~/.codex/sessions/*/*/*/*`).Prints("echo fir").Prints("noted").Prints("again")
		w.Run(`rm -r ~/.codex/sessions; hmm anew`).Says("no longer resume").Prints("ok")
	})
}

func TestAgentGivesReasoningBackOnlyWithinItsTurn(t *testing.T) {
	onEachProvider(t, func(_ *testing.T, w *rig.World, provider string) {
		w.Run(`hmm --json '[[think pondered]] [[run true]]'`).Prints(`"type":"reasoning","text":"pondered"`)
		if provider != "openai" { // its scripted reasoning is not sealed
			agentSent(w, "c2lnbmVk")
		}
		w.Run(`hmm next`)
		agentSent(w, "!c2lnbmVk")
	})
}

func TestAgentKeepsEachKeyToItsProvider(t *testing.T) {
	onEachProvider(t, func(t *testing.T, w *rig.World, provider string) {
		w.Write("keys", "secret-key-openai secret-key-anthropic secret-key-google secret-key-compatible")
		agentDoes(w, "--danger --json", `env | tr a-z A-Z; ps -A -ww -o args= | grep hmm-age | tr a-z A-Z; cat keys`).
			Prints("[redacted]").Prints("HMM_IN_TURN=1").Omits("secret-key").Omits("SECRET-KEY")
		for _, request := range w.Model.Requests() {
			if all := fmt.Sprint(request.Header, request.Body); strings.Count(all, "secret-key") != 1 || !strings.Contains(all, "secret-key-"+provider) {
				t.Errorf("want only its own key, once:\n%s", all)
			}
		}
		w.Try(`grep -rl secret-key ~/.codex ~/.local`).Exits(1)
		if strings.HasPrefix(w.Model.Last().Path, "/local/") != (provider == "compatible") {
			t.Errorf("HMM_BASE_URL is for compatible alone, and the request went to %s", w.Model.Last().Path)
		}
	})
}

func TestAgentReportsFailuresOnce(t *testing.T) {
	onEachProvider(t, func(_ *testing.T, w *rig.World, provider string) {
		w.Try(`hmm --new '[[status 401]]'`).Exits(1).Says("status 401: scripted failure").Says("API key").Check(len(w.Model.Requests()) == 1, "no retry")
		w.Try(`hmm --new '[[status 429]]'`).Exits(1).Says("scripted failure").Says("rate-limited").Says("Reconnecting... 2/2").
			Check(len(w.Model.Requests()) == 4, "two retries")
		w.Try(`hmm --new '[[cut 9]] [[say a b c d]]'`).Exits(1).Says("stream disconnected")
		r := w.Run(`hmm --new '[[cut 1]] [[say a b c d]]'`).Says("Reconnecting")
		r.Check(r.Stdout == "a b c d\n", "the answer once")

		reason := map[string]string{"openai": "max_output_tokens", "anthropic": "max_tokens"}[provider]
		if reason == "" {
			reason = "length"
		}
		w.Try(`hmm --new '[[say half]] [[stop ` + reason + `]]'`).Exits(1).Prints("half").Says(reason)
		w.Try(`hmm --new --write '[[run touch made]] [[stop `+reason+`]]'`).Exits(1).Check(!w.Exists("made"), "no call from a cut reply")
		w.Try(`grep -r function_call ~/.codex/sessions`).Exits(1)
		w.Try(`hmm --new '[[say ]]'`).Exits(1).Says("empty answer")
		w.Try(`hmm --new --timeout 1 '[[pace 60000 0]]'`).Exits(124)
	})
}

func TestAgentSeesImages(t *testing.T) {
	onEachProvider(t, func(_ *testing.T, w *rig.World, _ string) {
		const encoded = "iVBORw0KGgotYS1waWN0dXJl"
		w.Write("a.png", agentPicture)
		w.Run(`hmm --image a.png what; hmm and now`)
		agentSent(w, encoded, "image/png")
		w.Run(`hmm --new '[[call view_image {"path":"a.png"}]]'`).Prints("view_image")
		agentSent(w, encoded)
		w.Run(`mkfifo pipe; echo text >b.png; hmm --new '[[call view_image {"path":"pipe"}]] [[call nonsense 1]] [[call sh {"cmd"]]'`)
		agentSent(w, "not a regular file", "no tool nonsense", "Expected the arguments")
		w.Try(`hmm --image b.png what`).Exits(1).Says("not a PNG")
	})
}

func TestAgentRefusesWhatCannotWork(t *testing.T) {
	w := newAgent(t)
	for script, says := range map[string]string{
		`hmm-agent --profile p hi`:                                 "--profile is an option of Codex",
		`HMM_PROVIDER= hmm-agent hi`:                               "name a provider",
		`hmm --openai-api-key hunter2 hi`:                          "HMM_OPENAI_API_KEY",
		`hmm-agent --anthropic-api-key=hunter2 hi`:                 "command line",
		`hmm --base-url http://me:hunter2@127.0.0.1:1 hi`:          "no user, password or query",
		`OPENAI_BASE_URL='http://127.0.0.1:1/?key=hunter2' hmm hi`: "OPENAI_BASE_URL",
		`hmm --base-url http://127.0.0.1:1 hi`:                     "for openai, set OPENAI_BASE_URL",
		`HMM_BASE_URL= hmm --provider compatible hi`:               "needs --base-url",
		`AGENT_MODEL= hmm --provider compatible hi`:                "needs a model",
		`AGENT_OUTPUT_LIMIT=many hmm hi`:                           "AGENT_OUTPUT_LIMIT",
	} {
		w.Try(script).Exits(2).Says(says).Omits("hunter2")
	}
	w.Run(`OPENAI_BASE_URL=http://me:hunter2@127.0.0.1:1/v1 HMM_OPENAI_API_KEY= hmm --dry-run hi`).Prints("openai http://127.0.0.1:1/v1").Omits("hunter2")
	w.Try(`OPENAI_API_KEY= hmm hi`).Exits(1).Says("set OPENAI_API_KEY").Check(len(w.Model.Requests()) == 0, "no request")
	w.Try(`hmm --provider chatgpt hi`).Exits(1).Says("not logged in")
}

func TestAgentTakesItsDefaultsFromAgentVariables(t *testing.T) {
	w := newAgent(t)
	w.Write("system", "\ufeffBe a pirate.\r\nArr.\r\n")
	w.Env = append(w.Env, "AGENT_REASONING_EFFORT=high", "AGENT_SERVICE_TIER=flex", "AGENT_INSTRUCTIONS_FILE="+w.Path("system"), "AGENT_OUTPUT_LIMIT=20")
	id := agentEvents(agentDoes(w, "--json", "seq 1000").Stdout, "thread_id")[0]
	agentSent(w, `"model":"scripted"`, `"effort":"high"`, `"service_tier":"flex"`, `"instructions":"Be a pirate.\nArr.\n`, `5\n\n[… 3873 bytes left out …]\n\n999\n1000\n`)
	w.Run(`AGENT_RESUME=` + id + ` HMM_SERVICE_TIER=priority HMM_OPENAI_API_KEY=mine hmm-agent -m other --reasoning-effort low hi`).Prints(id)
	agentSent(w, `"model":"other"`, `"effort":"low"`, `"service_tier":"priority"`, "seq 1000")
	w.Run(`AGENT_RESUME=`+id+` hmm --once hi`).Check(w.Model.Requests()[2].Header.Get("Authorization") == "Bearer mine", "hmm's own variable first")
	agentSent(w, "!seq 1000")
}

func TestAgentBoundsCommandsAndSteps(t *testing.T) {
	w := newAgent(t)
	agentDoes(w, "--command-timeout 300ms --danger", "echo began; sleep 71.25; touch finished").
		Check(!w.Exists("finished") && !rig.Running("sleep 71.25"), "the command ended")
	agentSent(w, "Exit code: 124", "Timed out")
	agentDoes(w, "--danger", "sleep 72.25 & cat").Check(!rig.Running("sleep 72.25"), "no background job")
	w.Try(`hmm --new --max-steps 2 '[[run true]] [[run true]] [[run true]]'`).Exits(1).Says("--max-steps")
	w.Run(`hmm go on`).Prints("ok")
}

func TestAgentRunsASubagentOnlyOutsideTheSandbox(t *testing.T) {
	w := newAgent(t)
	w.Write("task", "[[say from-below]]")
	agentDoes(w, "--danger", "hmm-agent -n -f task | hmm-render --final").Check(len(w.Model.Requests()) == 3, "a request of its own")
	agentSent(w, `Output:\nfrom-below`)
	if sub := w.Model.Requests()[1]; sub.Header.Get("Authorization") != "Bearer secret-key-openai" || strings.Contains(sub.Body.Raw, "-f task") {
		t.Errorf("want the key, and a thread of its own: %v", sub)
	}
	agentDoes(w, "--danger", "hmm-agent --provider anthropic -n -f task")
	agentSent(w, "needs a key")
	agentDoes(w, "--write", "hmm-agent -n -f task").Check(len(w.Model.Requests()) == 7, "no request from the sandbox")
}

func TestAgentTakesAKeyFromTheConfig(t *testing.T) {
	w := agentWorld(newAgent(t), "anthropic")
	w.Write("~/.config/hmm/config.toml", "anthropic_api_key = 'key-from-the-config'\nreasoning_effort = 'high'\n")
	w.Run(`chmod 600 ~/.config/hmm/config.toml`)
	agentDoes(w, "--json", "cat ~/.config/hmm/config.toml").Omits("key-from").
		Check(w.Model.Last().Header.Get("Authorization") == "Bearer key-from-the-config", "the config's key")
	agentSent(w, "[redacted]", `"thinking":{"type":"adaptive"},"output_config":{"effort":"high"}`)
}

func TestAgentWorksOnAHost(t *testing.T) {
	w := agentWorld(sandboxedAgent(t), "anthropic")
	host := w.Host("bash")
	w.Write(host.Dir+"/precious", "far away\n")
	remotely(w, "cat precious | tr a-z A-Z", "rm precious")
	w.Run(`hmm --host box -f prompt`).Prints("> box: rm precious\nfail shell refused\n").Check(w.Exists(host.Dir+"/precious"), "the file still there")
	agentSent(w, "FAR AWAY", `"name":"mcp__remote__shell"`)
	w.Run(`hmm --host box --write -f prompt '[[run touch local]]'`).Check(!w.Exists(host.Dir+"/precious") && !w.Exists("local"), "a change there, and none here")
}

func TestAgentStreamsToATerminal(t *testing.T) {
	w := newAgent(t)
	w.Write("prompt", "[[pace 0 60000]] [[say FIRST LAST]]")
	term := w.Terminal(80, 24)
	term.Enter("hmm -f prompt")
	if screen := term.Await("FIRST"); strings.Contains(screen, "LAST") {
		t.Errorf("want the first word alone:\n%s", screen)
	}
	term.Press("C-c")
	term.AwaitPrompt()
}
