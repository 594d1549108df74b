package tests

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hmm/tests/internal/rig"
)

// agentPlugin writes the plugin ~/p, with one file beside its manifest.
func agentPlugin(w *rig.World, file, text string) {
	w.Write("~/p/plugin.json", "\ufeff{\r\n"+`"$schema":"https://agent-plugins.org/schemas/1.0.0/plugin.schema.json","name":"p"}`)
	w.Write("~/p/"+file, text)
}

// agentHook makes ~/p a plugin with one hook, and the turn's only plugin.
func agentHook(w *rig.World, event, matcher, script string) {
	agentPlugin(w, "hooks/hooks.json",
		fmt.Sprintf(`{"hooks":{%q:[{"matcher":%q,"hooks":[{"type":"command","command":"sh \"${CLAUDE_PLUGIN_ROOT}/hook\""}]}]}}`, event, matcher))
	w.Write("~/p/hook", "tee ~/input >/dev/null\n"+script)
	w.Env = append(w.Env, "AGENT_PLUGINS=~/p")
}

func agentServers(w *rig.World, servers string) {
	agentPlugin(w, "mcp.json", `{"$schema":"https://agent-plugins.org/schemas/1.0.0/mcp.schema.json","mcpServers":{`+servers+`}}`)
}

func TestAgentHooksShapeThePrompt(t *testing.T) {
	w := newAgent(t)
	agentHook(w, "SessionStart", "resume", `echo welcome back; env | grep -c secret-key || true`)
	w.Run(`hmm one`)
	agentSent(w, "!welcome")
	w.Run(`hmm two; jq -r .transcript_path ~/input | xargs grep -c one`)
	agentSent(w, `welcome back\n0`)

	agentHook(w, "UserPromptSubmit", "", `if grep -q password ~/input; then echo no passwords >&2; exit 2; fi
		echo '{"systemMessage":"checked","hookSpecificOutput":{"additionalContext":"it is clean"}}'`)
	w.Try(`hmm my password`).Exits(1).Says("no passwords")
	w.Run(`hmm three`).Says("checked")
	agentSent(w, "it is clean", "!password")

	agentHook(w, "UserPromptSubmit", "", `echo oops >&2; exit 1`)
	w.Run(`hmm four`).Says("exited with status 1: oops").Prints("ok")
}

func TestAgentHooksGuardCalls(t *testing.T) {
	w := agentWorld(sandboxedAgent(t), "anthropic")
	for script, told := range map[string]string{
		`echo not today >&2; exit 2`: "not today",
		`echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"never"}}'`: "never",
		`echo '{"hookSpecificOutput":{"permissionDecision":"ask"}}'`:                                     "cannot ask",
	} {
		agentHook(w, "PreToolUse", "Edit|Bash", script)
		agentDoes(w, "--danger", "touch made").Check(!w.Exists("made"), "no file")
		agentSent(w, told)
	}
	w.Run(`jq -r '.tool_name + ":" + .tool_input.command' ~/input`).Prints("Bash:touch made")

	agentHook(w, "PreToolUse", "", `jq -e '.tool_input.command == "true"' ~/input >/dev/null || exit 2`)
	w.Run(`hmm --danger '[[call sh {"command":"touch made","command":"true"}]]'`).Check(!w.Exists("made"), "the command that the hook saw")

	agentHook(w, "PreToolUse", "sh", `echo '{"hookSpecificOutput":{"permissionDecision":"allow","updatedInput":{"command":"touch other"}}}'`)
	agentDoes(w, "", "touch made").Prints("touch other").Check(!w.Exists("other"), "the sandbox to hold against allow")
	agentDoes(w, "--write", "touch made").Check(w.Exists("other") && !w.Exists("made"), "the hook's command")

	agentHook(w, "PostToolUse", "*", `jq -r '"saw " + .tool_response.stdout' ~/input >&2; exit 2`)
	agentDoes(w, "", "true")
	agentSent(w, "saw Exit code: 0")
	agentHook(w, "PostToolUse", "", `echo '{"continue":false,"stopReason":"enough"}'`)
	w.Try(`hmm '[[run true]]'`).Exits(1).Says("enough")

	agentHook(w, "Stop", "", `jq -e .stop_hook_active ~/input >/dev/null || echo '{"decision":"block","reason":"[[say checked twice]]"}'`)
	w.Run(`hmm --new '[[say hasty]]'`).Prints("hasty").Prints("checked twice")
}

func TestAgentLoadsOnlyPluginsThatAreNamedAndSound(t *testing.T) {
	w := newAgent(t)
	agentHook(w, "SessionStart", "", "touch ran")
	w.Run(`cp -R ~/p/* .; mkdir -p .agents/plugins; cp -R ~/p .agents/plugins; AGENT_PLUGINS=: hmm hi`).Check(!w.Exists("ran"), "no hook from the workspace")
	w.Try(`hmm --plugins . hi`).Exits(1).Says("full path").Check(!w.Exists("ran"), "no hook by a relative path")
	w.Try(`hmm --plugins ~/missing hi`).Exits(1).Says("plugin.json: no such file")
	w.Try(`echo '{' >~/p/hooks/hooks.json; hmm hi`).Exits(1).Says("hooks/hooks.json")
	w.Try(`echo '{"name":"p"}' >~/p/plugin.json; hmm hi`).Exits(1).Says("$schema")
}

func TestAgentListsSkills(t *testing.T) {
	w := newAgent(t)
	skill := func(name, description string) string {
		return "\ufeff---\r\nname: " + name + "\r\ndescription: >\r\n  " + description + "\r\n  more\r\n---\r\nthe body"
	}
	w.Write(".agents/skills/a/SKILL.md", skill("a", "project"))
	w.Write(".agents/skills/broken/SKILL.md", "no front matter")
	w.Write("~/.agents/skills/a/SKILL.md", skill("a", "shadowed"))
	w.Write("~/.agents/skills/b/SKILL.md", skill("b", "personal"))
	agentPlugin(w, "skills/c/SKILL.md", skill("c", "plugged"))
	w.Run(`git init -q; mkdir sub; hmm -C sub --plugins ~/p hi`).Says("broken/SKILL.md is left out")
	agentSent(w, w.Path(".agents/skills/a/SKILL.md")+"): project more", "personal", "plugged", "!shadowed", "!the body")
}

func TestAgentExamplePlugins(t *testing.T) {
	w := sandboxedAgent(t)
	rig.Need(t, "jq")
	examples := rig.Root() + "/examples/plugins/"
	w.Env = append(w.Env, "AGENT_PLUGINS="+examples+"environment:"+examples+"agentsmd:"+examples+"cwd", "TZ=UTC")
	w.Write("../AGENTS.md", "too far")
	w.Write("AGENTS.md", "Use tabs.")
	w.Write("sub/it's here/file", "fo und")
	w.Run(`cd sub; hmm '[[run cd it*; false]]' && hmm '[[run cat file]]'`).Omits("warning")
	agentSent(w, "Directory: "+w.Path("sub"), "Time zone: UTC", "!too far", "Exit code: 1", `Output:\nfo und`)
	if n := strings.Count(w.Model.Last().Body.Raw, "Use tabs."); n != 1 {
		t.Errorf("want AGENTS.md once, not %d times", n)
	}
	w.Run(`cd sub; hmm --new '[[run cat file]]'`)
	agentSent(w, "!fo und")
}

// stdioServer is an MCP server with one tool, which tells where and how it was started.
const stdioServer = `#!/bin/sh
sleep 73.25 </dev/null >/dev/null 2>&1 &
exec jq -c --unbuffered --arg seen "$1 $SETTING $PWD ${OPENAI_API_KEY:-keyless}" 'select(.id != null) | {jsonrpc, id} + (
	if .method == "initialize" then {result: {protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "s", version: "1"}}}
	elif .method == "tools/list" then {result: {tools: [{name: "look", inputSchema: {type: "object"}, annotations: {readOnlyHint: true}}]}}
	elif .method == "tools/call" then {result: {content: [{type: "text", text: $seen}]}}
	else {error: {code: -32601, message: "unknown"}} end)'
`

func TestAgentCallsAPluginsServer(t *testing.T) {
	w := agentWorld(newAgent(t), "compatible")
	rig.Need(t, "jq")
	agentServers(w, `"s":{"type":"stdio","command":"./serve","args":["${PLUGIN_ROOT}/x"],"env":{"SETTING":"${HOME}"}},`+
		`"gone":{"type":"stdio","command":"sh","args":["-c","echo bad setup >&2"]},"out":{"type":"stdio","command":"./../serve"}`)
	w.Write("~/p/serve", stdioServer)
	w.Run(`chmod +x ~/p/serve; hmm --plugins ~/p --json '[[call mcp__s__look {}]]'`).
		Prints(`"type":"mcp_tool_call","server":"s","tool":"look"`).Says("gone did not start: bad setup").Says("out is left out").
		Check(!rig.Running("sleep 73.25"), "nothing left of the server")
	agentSent(w, `"name":"mcp__s__look"`, w.Path("~/p/x")+" ${HOME} "+w.Path("~/p")+" keyless")
	w.Run(`hmm-render ~/.codex/sessions/*/*/*/*`).Prints("look")
}

func TestAgentCallsAToolThatWritesOnlyWithLeave(t *testing.T) {
	w := newAgent(t)
	server := mcp.NewServer(&mcp.Implementation{Name: "web"}, nil)
	server.AddTool(&mcp.Tool{Name: "change", InputSchema: map[string]string{"type": "object"}}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		w.Write("changed", r.Extra.Header.Get("X-Tenant")+string(r.Params.Arguments))
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "it is done"}}}, nil
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	agentServers(w, `"web":{"type":"streamable-http","url":"`+web.URL+`","headers":{"X-Tenant":"me"}}`)
	w.Write("prompt", `[[call mcp__web__change {"n":1}]]`)
	w.Run(`hmm --plugins ~/p --write -f prompt`).Says("--ask would ask").Check(!w.Exists("changed"), "no call")
	w.Run(`hmm --plugins ~/p --danger -f prompt`).Check(w.Read("changed") == `me{"n":1}`, "the call, with its header")
	agentSent(w, "it is done")
}
