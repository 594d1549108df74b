package plugin

import (
	"encoding/json"
	"strings"
	"testing"

	"hmm/pipeline/writable"
)

func quiet(string) {}

func manifest(name string) string {
	return `{"$schema":"` + schemas + `plugin.schema.json","name":"` + name + `"}`
}
func servers(entry string) string {
	return `{"$schema":"` + schemas + `mcp.schema.json","mcpServers":{"s":` + entry + `}}`
}

var (
	example = &Plugin{Root: "/nonexistent/root", Data: "/nonexistent/data"}
	entries = map[string]bool{
		`{"type":"stdio","command":"npx","cwd":"${PLUGIN_DATA}/a"}`:     true,
		`{"type":"streamable-http","url":"http://127.0.0.1:1/mcp"}`:     true,
		`{"type":"stdio","command":"/bin/sh"}`:                          false,
		`{"type":"stdio","command":"x","cwd":"./.."}`:                   false,
		`{"type":"stdio","command":"x","cwd":"/"}`:                      false,
		`{"type":"stdio","command":"x","env":{"PLUGIN_ROOT":"/"}}`:      false,
		`{"type":"stdio","command":"x","extra":1}`:                      false,
		`{"type":"streamable-http","url":"http://example.invalid/mcp"}`: false,
		`{"type":"sse","url":"https://example.invalid/mcp"}`:            false,
	}
)

func TestAServerThatBreaksTheRulesIsReportedAndLeftOut(t *testing.T) {
	for entry, valid := range entries {
		warned := false
		found, err := example.parseServers(servers(entry), func(string) { warned = true })
		if err != nil || (len(found) == 1) != valid || warned == valid {
			t.Errorf("%s: got %v, %v, warned %t", entry, found, err, warned)
		}
	}
}

func TestAMatcherIsAListOfNamesOrAPattern(t *testing.T) {
	for matcher, want := range map[string]bool{"": true, "*": true, "a|mcp__s__look": true, "mcp__s": false, "mcp__s.*": true, "^look": false} {
		hooks, err := parseHooks(`{"hooks":{"PreToolUse":[{"matcher":"`+matcher+`"}]}}`, quiet)
		if err != nil || hooks[PreToolUse][0].pattern.MatchString("mcp__s__look") != want {
			t.Errorf("%q: want %t; %v", matcher, want, err)
		}
	}
}

// FuzzManifest holds that a name is safe as the name of a folder.
func FuzzManifest(f *testing.F) {
	f.Add(manifest("a.b-c"))
	f.Add(manifest("../a"))
	f.Fuzz(func(t *testing.T, text string) {
		if name, err := parseManifest(text, quiet); err == nil && (name == "" || strings.Contains(name, "/") || strings.Contains(name, "..")) {
			t.Errorf("took the name %q", name)
		}
	})
}

func FuzzServers(f *testing.F) {
	for entry := range entries {
		f.Add(servers(entry))
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := example.parseServers(text, quiet)
		for _, s := range found {
			if s.URL == "" && (!writable.Within(s.Cwd, example.Root, example.Data) || strings.Contains(s.Command, "/") && !writable.Within(s.Command, example.Root)) {
				t.Errorf("%+v leaves the plugin", s)
			}
		}
	})
}

func FuzzHooks(f *testing.F) {
	f.Add(`{"hooks":{"Stop":[{"matcher":"(","hooks":[{"type":"prompt"},{"type":"command","command":"true"}]}]}}`)
	f.Add(`{"hookSpecificOutput":{"updatedInput":{"command":"true"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		hooks, _ := parseHooks(text, quiet)
		for _, groups := range hooks {
			for _, g := range groups {
				if g.pattern == nil {
					t.Errorf("%+v has no pattern", g)
				}
			}
		}
		v := Verdict{ToolInput: json.RawMessage("{}")}
		if _ = v.take(text, PreToolUse, "it", quiet); !json.Valid(v.ToolInput) || v.ToolInput[0] != '{' {
			t.Errorf("the input became %s", v.ToolInput)
		}
	})
}

// FuzzSkill holds that a skill takes one line of the prompt.
func FuzzSkill(f *testing.F) {
	f.Add("---\nname: a\ndescription: |\n  b\n  c\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parseSkill(text); err == nil && (s.Name == "" || strings.Contains(s.Name+s.Description, "\n")) {
			t.Errorf("took %+v", s)
		}
	})
}
