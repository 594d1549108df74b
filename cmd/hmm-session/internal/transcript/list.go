package transcript

import (
	"slices"
	"strings"
	"time"

	"hmm/pipeline/state"
)

// Conversation is what a list shows of a transcript.
type Conversation struct {
	Name   string    `json:"-"`
	ID     string    `json:"id"`
	Last   time.Time `json:"time"`
	Host   string    `json:"host,omitempty"`
	Turns  int       `json:"turns"`
	Tokens int64     `json:"tokens"`
	Prompt string    `json:"prompt"`
}

// List returns the conversations, the most recent first.
func (s Store) List() ([]*Conversation, error) {
	var all []*Conversation
	var byNumber []*Conversation
	err := s.Entries(func(n int, e Entry) {
		if e.Kind == First {
			byNumber = append(byNumber, make([]*Conversation, max(n+1-len(byNumber), 0))...)
			byNumber[n] = &Conversation{Name: e.Name, ID: state.Unescape(e.Name), Host: e.Label, Prompt: e.Prompt}
			all = append(all, byNumber[n])
		}
		c := byNumber[n]
		if c.Tokens += e.Tokens.Total(); e.Kind != Used {
			c.Turns, c.Last = c.Turns+1, time.UnixMilli(e.Time).UTC()
		}
	})
	slices.Reverse(all) // nearly sorted by that
	slices.SortFunc(all, func(a, b *Conversation) int {
		if order := b.Last.Compare(a.Last); order != 0 {
			return order
		}
		return strings.Compare(b.ID, a.ID)
	})
	return all, err
}
