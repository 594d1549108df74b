package tests

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"hmm/tests/internal/rig"
)

// agentThread runs a source, and returns the id of its thread.
func agentThread(w *rig.World, script string) string {
	w.T.Helper()
	return agentEvents(w.Run(script).Omits(`"level":"warning"`).Stdout, "thread_id")[0]
}

func TestAgentSharesThreadsWithCodex(t *testing.T) {
	onEachCodex(t, func(t *testing.T, w *rig.World, _ string) {
		agentWorld(w, "openai")
		w.Write("a.png", agentPicture)
		for _, sources := range [][]string{
			{"hmm-codex", "hmm-agent --provider anthropic", "hmm-codex", "hmm-agent --provider google", "hmm-codex --stream"},
			{"hmm-agent --provider anthropic", "hmm-codex", "hmm-agent", "hmm-codex --stream", "hmm-agent --provider compatible"},
		} {
			id, said := "", []string{}
			for i, source := range sources {
				next := agentThread(w, fmt.Sprintf(`%s --resume '%s' '[[pace 200 0]] [[run echo out$((%d))]] [[say answer%[3]d]]'`, source, id, i))
				if id != "" && next != id {
					t.Fatalf("%s left thread %s for %s", source, id, next)
				}
				id, said = next, append(said, fmt.Sprintf(`out%d\n`, i), fmt.Sprintf(`"answer%d"`, i))
				if agentSent(w, said[:len(said)-1]...); strings.HasPrefix(source, "hmm-agent") {
					agentSent(w, "!permissions instructions", "!environment_context")
				}
			}
			r := w.Run(`hmm-render ~/.codex/sessions/*/*/*/*` + id + `.jsonl`)
			r.Check(strings.Count(r.Stdout, "\nanswer") == len(sources), "every turn shown once")

			agentThread(w, `hmm-agent --resume `+id+` '[[call view_image {"path":"missing.png"}]]'`)
			w.Try(`hmm-agent --resume ` + id + ` '[[say ]]'`).Exits(1)
			agentThread(w, `hmm-codex --resume `+id+` '[[say after]]'`)
			agentSent(w, "missing.png", "answer0")
			w.Run(`hmm-agent --compact-tokens 500 --resume ` + id + ` latest`).Prints("summary")
			agentThread(w, `hmm-codex --resume `+id+` last`)
			agentSent(w, "Your notes", "latest", `!out0\n`)
		}
	})
}

func TestAgentReadsCodexsPatchesAndSummaries(t *testing.T) {
	onEachCodex(t, func(_ *testing.T, w *rig.World, _ string) {
		agentWorld(w, "anthropic")
		w.Write("prompt", addPatched)
		id := agentThread(w, `hmm-codex --write -f prompt`)
		agentThread(w, `hmm-agent --resume `+id+` hi`)
		agentSent(w, `"name":"apply_patch","input":{"input":"*** Begin Patch`)
		w.Run(`hmm-codex --resume ` + id + ` -c model_auto_compact_token_limit=500 latest`)
		agentThread(w, `hmm-agent --resume `+id+` hi`)
		agentSent(w, "summary", "latest", `!"name":"apply_patch"`)
	})
}

func TestAgentAndCodexNeverWriteOneThreadAtOnce(t *testing.T) {
	t.Parallel()
	w := agentWorld(build.Real(t, rig.NewCodex), "openai")
	id := agentThread(w, `hmm-agent hi`)
	for _, pair := range [][2]string{{"hmm-agent", "hmm-codex"}, {"hmm-codex", "hmm-agent"}} {
		before := len(w.Model.Requests())
		job := w.Start(`exec ` + pair[0] + ` --resume ` + id + ` '[[pace 80000 0]]'`)
		w.Eventually("the first request", func() bool { return len(w.Model.Requests()) > before })
		w.Try(pair[1] + ` --resume ` + id + ` second`).Exits(1).Prints("is in use")
		_ = job.Process.Signal(syscall.SIGTERM)
		job.Wait()
	}
}

func TestAgentGivesEachProviderAndAddressItsOwnThread(t *testing.T) {
	w := newAgent(t)
	w.Run(`hmm private; hmm --provider anthropic hi`)
	agentSent(w, "!private")
	w.Run(`OPENAI_BASE_URL=$HMM_BASE_URL hmm hi`)
	agentSent(w, "!private")
	w.Run(`OPENAI_BASE_URL=$OPENAI_BASE_URL/ hmm hi`)
	agentSent(w, "private")
}

func TestAgentSurvivesARolloutThatIsTornOrUnwritable(t *testing.T) {
	w := newAgent(t)
	w.Run(`hmm first; f=$(echo ~/.codex/sessions/*/*/*/*); ls -l $f; printf '{"type":"respo' >>$f; hmm second; hmm third`).Prints("-rw-------")
	agentSent(w, "first", "second")
	w.Run(`touch file; CODEX_HOME=$PWD/file hmm --new hi`).Prints("ok").Says("cannot save the thread")
}

func TestAgentCompactsPastTheThreshold(t *testing.T) {
	onEachProvider(t, func(t *testing.T, w *rig.World, _ string) {
		w.Run(`hmm '[[run echo lo$((1))ng]] [[say gist]]'; hmm --compact-tokens 1000 next`).Says("summary")
		if all := w.Model.Requests(); len(all) != 4 || !strings.Contains(all[2].Prompt(), "lo1ng") {
			t.Fatalf("want a request for a summary, of %d", len(all))
		}
		w.Run(`hmm later`).Omits("summary")
		agentSent(w, "gist", "next", "later", "!lo1ng")
	})
}

// agentGate stands before the world's model, and refuses the requests that refuse gives a status for.
func agentGate(t *testing.T, w *rig.World, refuse func(r *http.Request, body string) (status int, reply string)) string {
	gate := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if status, reply := refuse(r, string(body)); status != 0 {
			out.Header().Set("Location", w.Model.URL+r.URL.Path)
			out.Header().Set("Content-Type", "application/json")
			out.WriteHeader(status)
			_, _ = io.WriteString(out, reply)
			return
		}
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		w.Model.Config.Handler.ServeHTTP(out, r)
	}))
	t.Cleanup(gate.Close)
	return gate.URL
}

func TestAgentShedsAPastThatTheProviderRefuses(t *testing.T) {
	w := newAgent(t)
	w.Env = append(w.Env, "OPENAI_BASE_URL="+agentGate(t, w, func(_ *http.Request, body string) (int, string) {
		switch {
		case len(body) > 30_000:
			return 400, `{"error":{"code":"context_length_exceeded","message":"too much"}}`
		case strings.Contains(body, "input_image"):
			return 400, `{"error":{"message":"this model is blind"}}`
		}
		return 0, ""
	}))
	w.Try(`seq 20000 | hmm huge`).Exits(1).Says("too much")
	w.Run(`hmm small`).Says("summary").Prints("ok")
	w.Write("a.png", agentPicture)
	w.Try(`hmm -i a.png look`).Exits(1).Says("blind")
	w.Run(`hmm never mind`).Says("without the thread's other images").Prints("ok")
}

func TestAgentTakesNoKeyElsewhere(t *testing.T) {
	onEachProvider(t, func(t *testing.T, w *rig.World, _ string) {
		gate := agentGate(t, w, func(r *http.Request, body string) (int, string) {
			if strings.Contains(body, "echo") {
				return 401, `[{"error":{"message":"wrong: ` + r.Header.Get("Authorization") + `"}}]`
			}
			return 307, ""
		})
		w.Env = append(w.Env, "OPENAI_BASE_URL="+gate, "ANTHROPIC_BASE_URL="+gate, "GEMINI_BASE_URL="+gate, "HMM_BASE_URL="+gate)
		w.Try(`hmm hi`).Exits(1).Says("status 307").Check(len(w.Model.Requests()) == 0, "no redirect followed")
		w.Try(`hmm --json echo`).Exits(1).Says("[redacted]").Omits("secret-key")
	})
}

func madeUpToken(expires time.Time, serial int32) string {
	claims := fmt.Sprintf(`{"exp":%d,"n":%d,"https://api.openai.com/auth":{"chatgpt_account_id":"acct","chatgpt_plan_type":"plus"}}`, expires.Unix(), serial)
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
}

func TestAgentUsesCodexsLoginAndHasCodexRenewIt(t *testing.T) {
	onEachCodex(t, func(t *testing.T, w *rig.World, _ string) {
		agentWorld(w, "chatgpt")
		later := time.Now().Add(24 * time.Hour)
		revoked, renewals := madeUpToken(later, -1), atomic.Int32{}
		gate := agentGate(t, w, func(r *http.Request, _ string) (int, string) {
			switch {
			case r.URL.Path == "/oauth/token":
				return 200, fmt.Sprintf(`{"access_token":%q,"id_token":%[1]q,"refresh_token":"renewed"}`, madeUpToken(later, renewals.Add(1)))
			case r.Header.Get("Authorization") == "Bearer "+revoked:
				return 401, `{"detail":"revoked"}`
			}
			return 0, ""
		})
		w.Write("~/.codex/config.toml", w.Read("~/.codex/config.toml")+fmt.Sprintf("chatgpt_base_url = '%s/backend-api/'\nopenai_base_url = '%[1]s/backend-api/codex'\n", gate)+
			"model_providers.scripted.requires_openai_auth = true\n")
		w.Env = append(w.Env, "CHATGPT_BASE_URL="+gate+"/backend-api/codex", "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+gate+"/oauth/token")
		logIn := func(token string) string {
			w.Write("~/.codex/auth.json", fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":%q,"tokens":{"access_token":%q,"id_token":%[2]q,"refresh_token":"first","account_id":"acct"}}`,
				time.Now().UTC().Format(time.RFC3339), token))
			return w.Read("~/.codex/auth.json")
		}

		valid := madeUpToken(later, 0)
		stored := logIn(valid)
		agentDoes(w, "--json", "cat ~/.codex/auth.json").Omits(valid).Check(w.Read("~/.codex/auth.json") == stored && renewals.Load() == 0, "the login untouched")
		if h := w.Model.Last().Header; h.Get("Authorization") != "Bearer "+valid || h.Get("Chatgpt-Account-Id") != "acct" {
			t.Errorf("want the login in the headers: %v", h)
		}
		agentSent(w, `"store":false`, `"include":["reasoning.encrypted_content"]`)

		for _, token := range []string{madeUpToken(time.Now().Add(-time.Hour), 0), revoked} {
			logIn(token)
			w.Run(`hmm hi`).Prints("ok")
			if used := strings.TrimPrefix(w.Model.Last().Header.Get("Authorization"), "Bearer "); used == token || !strings.Contains(w.Read("~/.codex/auth.json"), used) {
				t.Errorf("want the token that Codex saved, not %s", used)
			}
		}
	})
}
