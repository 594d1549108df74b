package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hmm/pipeline/rollout"
	"hmm/pipeline/writable"
)

// rules is what the user's command rules might do. Codex runs a command that a
// rule allows with no sandbox, and its TUI saves such a rule at every "always".
type rules struct{ exist, mayAllow, mayForbid bool }

// findRules reads the rules of each layer of Codex's config for a turn in dir.
func findRules(dir string) (found rules) {
	layers := []string{"/etc/codex", rollout.Home()}
	for _, project := range slices.Compact([]string{dir, writable.Resolve(dir)}) {
		for last := ""; project != last; last, project = project, filepath.Dir(project) {
			layers = append(layers, filepath.Join(project, ".codex"))
		}
	}
	for _, layer := range layers {
		entries, _ := os.ReadDir(filepath.Join(layer, "rules"))
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".rules" || entry.Type()&(os.ModeNamedPipe|os.ModeDevice) != 0 {
				continue
			}
			text, err := os.ReadFile(filepath.Join(layer, "rules", entry.Name()))
			found.exist = true
			found.mayAllow = found.mayAllow || err != nil || !onlyRestricts(string(text))
			found.mayForbid = found.mayForbid || strings.Contains(string(text), "forbidden")
		}
	}
	return found
}

var ruleToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#[^\r\n]*|\w+|\S`)
})

// onlyRestricts reports whether a file is nothing but plain calls of
// prefix_rule that forbid or prompt. Rules are Starlark, and a rule with no
// decision allows, so whatever is more clever than that may allow.
func onlyRestricts(text string) bool {
	if strings.Contains(text, `"""`) || strings.Contains(text, "'''") {
		return false
	}
	tokens := slices.DeleteFunc(ruleToken().FindAllString(text, -1), func(t string) bool { return t[0] == '#' })
	for len(tokens) > 0 {
		end := slices.Index(tokens, ")")
		if end < 2 || tokens[0] != "prefix_rule" || tokens[1] != "(" || slices.Contains(tokens[2:end], "(") {
			return false
		}
		at := slices.Index(tokens[:end], "decision")
		if at < 0 || at+3 > end || tokens[at+1] != "=" || tokens[at+3] != "," && at+3 != end {
			return false
		}
		if decision := strings.Trim(tokens[at+2], `"'`); decision == tokens[at+2] || decision != "forbidden" && decision != "prompt" {
			return false
		}
		tokens = tokens[end+1:]
	}
	return true
}
