package assemble

import (
	"fmt"
	"strings"

	"hmm/cmd/hmm/internal/offer"
	"hmm/pipeline/state"
)

// noteOutcome keeps what became of a command for the next turn, and returns the
// file. If the state cannot be written, the turn has already said so.
func (c *call) noteOutcome(r offer.Report, fate state.Fate, status *int) (file string) {
	if session, err := state.Open(c.key); err == nil && !c.turn.Once {
		file, _ = session.SaveOutcome(state.Outcome{Command: r.Command, Fate: fate, Status: status})
	}
	return file
}

// recallOutcome adds the last outcome to the turn's context. Call told once the model has it.
func (c *call) recallOutcome() (told func()) {
	session, err := state.Open(c.key)
	if err != nil || c.turn.Once || c.fresh {
		return func() {}
	}
	o, ok := session.Outcome()
	if !ok {
		return func() {}
	}
	var what string
	switch {
	case o.Status != nil:
		what = fmt.Sprintf("The user ran this command, and it ended with status %d", *o.Status)
	case o.Fate == state.Started:
		what = "The user ran this command, and it was interrupted or has not ended"
	case o.Fate == state.Edited:
		what = "The user took this command to edit, and has not run it as it was"
	case o.Fate == state.Printed:
		what = "This command was printed, and whether the user ran it is not known"
	default:
		what = "The user did not run this command"
	}
	c.turn.Context = strings.TrimSpace(what + ":\n" + o.Command + "\n\n" + c.turn.Context)
	return session.DropOutcome
}
