package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"hmm/cmd/hmm-agent/internal/plugin"
	"hmm/pipeline"
	"hmm/pipeline/saved"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
	"hmm/pipeline/writable"
)

const builtInInstructions = "You are hmm, an assistant in the user's terminal. " +
	"Use your tools where the answer or the task depends on them, and say plainly what you did not check or could not do."

func (j *job) systemPrompt() (string, error) {
	opening := builtInInstructions
	if path := j.Agent.InstructionsFile; path != "" {
		var err error
		if opening, err = saved.Text(saved.ExpandHome(path)); err != nil {
			return "", fmt.Errorf("--instructions-file %s: %w", path, err)
		}
	}
	home, _ := pipeline.Home()
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\nCommands run on %s, in %s. %s\n", strings.TrimSpace(opening), runtime.GOOS, j.Workspace, j.permissions())
	fmt.Fprintf(&b, "Your harness is hmm-agent, and its manual is %s.\n", manual(home))
	if j.Mode == turn.Danger || j.Ask {
		fmt.Fprintf(&b, "Outside the sandbox, `%s -n 'TASK' | %s --final` hands a task to a subagent.\n",
			term.Quote(filepath.Join(home, "hmm-agent")), term.Quote(filepath.Join(home, "hmm-render")))
	}
	for i, skill := range plugin.Skills(j.Workspace, j.hooks.Plugins, j.warn) {
		if i == 0 {
			b.WriteString("\nSkills. When one fits the task, read its file first and follow it.\n")
		}
		fmt.Fprintf(&b, "- %s (%s): %s\n", skill.Name, skill.Path, skill.Description)
	}
	return b.String(), nil
}

func (j *job) permissions() string {
	text := "They are sandboxed: no network, and no writing."
	switch j.LocalMode() {
	case turn.Danger:
		return "They have no sandbox."
	case turn.Write:
		roots := writable.Roots(j.Workspace, j.AddDirs, true, false)
		text = "They are sandboxed: no network, and writing only in " + strings.Join(roots, ", ") + ", less .git."
	}
	if j.Ask {
		return text + " For more, give `outside_sandbox`, and the user is asked."
	}
	return text + " If a task needs more, say so; do not work around it."
}

// manual finds the page where install.sh puts it.
func manual(home string) string {
	for _, path := range []string{"../share/man/man1/hmm-agent.1", "../share/hmm/docs/providers.md"} {
		if _, err := os.Stat(filepath.Join(home, path)); err == nil {
			return filepath.Join(home, path)
		}
	}
	return "`man hmm-agent`"
}
