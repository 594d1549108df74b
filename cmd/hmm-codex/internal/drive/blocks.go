package drive

import (
	"strings"

	"hmm/pipeline/event"
	"hmm/pipeline/rollout"
	"hmm/pipeline/source"
)

// blocks tells the person what the sandbox stopped. Codex gives no event for a
// refused patch, or for a command that was denied at once; the rollout has both.
type blocks struct {
	turn  *source.Turn
	shown map[string]bool // denials that the person has seen in an event
}

// streamed takes an item that Codex did give an event for.
func (b *blocks) streamed(it *event.Item) {
	if !it.Succeeded() {
		b.shown[strings.Clone(rollout.Denial(it.WholeOutput()))] = true
	}
}

// recorded takes an event from the rollout.
func (b *blocks) recorded(e *event.Event) {
	if e.Type != event.ItemCompleted || e.Item.Succeeded() || e.Item.Type == event.MCPToolCall {
		return
	}
	denial := rollout.Denial(e.Item.WholeOutput())
	advice := b.advice(denial)
	if denial == "" || b.shown[denial] && advice == "" || b.turn.Ask && strings.Contains(denial, "rejected by user") {
		return
	}
	lines := []string{e.Item.Text}
	if e.Item.Type == event.FileChange {
		lines[0] = e.Item.Changed()
	} else if !b.shown[denial] {
		lines = append(lines, ruleReason(denial))
	}
	if advice != "" {
		lines = append(lines, advice)
	}
	b.turn.Out.Notice(event.Blocked, strings.Join(lines, "\n"))
}

func (b *blocks) advice(denial string) string {
	// "Permission denied" is the file's own doing, and a rule holds in every mode.
	denial = strings.ToLower(denial)
	if strings.Contains(denial, "permission denied") || strings.Contains(denial, "rejected(") {
		return ""
	}
	return b.turn.DenialAdvice()
}

// ruleReason unwraps the reason from the way that Codex words a rule's refusal:
//
//	exec_command failed: CreateProcess { message: "Rejected(\"`CMD` rejected: REASON\")" }
func ruleReason(denial string) string {
	if at := strings.LastIndex(denial, "` rejected: "); at >= 0 {
		return "Codex " + strings.TrimSuffix(denial[at+2:], `\")" }`)
	}
	return denial
}
