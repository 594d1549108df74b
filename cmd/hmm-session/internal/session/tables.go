package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"hmm/cmd/hmm-session/internal/transcript"
	"hmm/pipeline/event"
	"hmm/pipeline/table"
	"hmm/pipeline/term"
)

const (
	newest = 20
	// shortID is the part of a version 7 UUID that is its millisecond.
	shortID = 13
)

// report prints a table. A terminal gets its first rows, unless --all was given.
func report[T any](c *command, columns []table.Column, records []T, cells func(T) []string) error {
	shown := records
	if !c.all && !c.json && term.IsTerminal(c.Out) {
		shown = records[:min(len(records), newest)]
	}
	err := table.Report(c.Out, c.color.Palette(c.Out), c.json, columns, shown, cells)
	if more := len(records) - len(shown); more > 0 && err == nil {
		fmt.Fprintln(c.Err, c.color.Palette(c.Err).Paint(term.Dim, fmt.Sprintf("and %d more; --all shows them", more)))
	}
	return err
}

// shortener returns a function that shortens an id, unless another of records starts alike.
func shortener[T any](records []T, id func(T) string) func(string) string {
	owner := make(map[string]string, len(records))
	for _, record := range records {
		whole := id(record)
		short := whole[:min(len(whole), shortID)]
		if other, taken := owner[short]; taken && other != whole {
			whole = ""
		}
		owner[short] = whole
	}
	return func(whole string) string {
		if short := whole[:min(len(whole), shortID)]; owner[short] == whole {
			return short
		}
		return whole
	}
}

// counter abbreviates numbers for a person, and keeps them exact for a program.
func (c *command) counter() func(int64) string {
	if term.IsTerminal(c.Out) {
		return term.Count
	}
	return func(n int64) string { return strconv.FormatInt(n, 10) }
}

func (c *command) list() error {
	all, err := c.store.List()
	if err != nil {
		return err
	}
	short, count := shortener(all, func(c *transcript.Conversation) string { return c.ID }), c.counter()
	return report(c, table.Columns("ID", ">AGE", "HOST", ">TURNS", ">TOKENS", "PROMPT…"), all, func(c *transcript.Conversation) []string {
		return []string{short(c.ID), term.Age(c.Last), c.Host, strconv.Itoa(c.Turns), count(c.Tokens), c.Prompt}
	})
}

func (c *command) search(ctx context.Context, words []string) error {
	hits, err := c.store.Search(ctx, words)
	if err != nil {
		return err
	}
	if len(hits) == 0 {
		return fmt.Errorf("no turn holds %s", term.QuoteAll(words...))
	}
	short := shortener(hits, func(h transcript.Hit) string { return h.ID })
	return report(c, table.Columns("ID", ">AGE", "PROMPT…", "MATCH"), hits, func(h transcript.Hit) []string {
		age := ""
		if !h.Time.IsZero() {
			age = term.Age(h.Time)
		}
		return []string{short(h.ID), age, term.Truncate(term.SafeLine(h.Prompt), 40), term.Truncate(term.SafeLine(h.Match), 500)}
	})
}

// spending is a row of the usage table.
type spending struct {
	Day   string `json:"day"`
	Model string `json:"model"`
	Turns int    `json:"turns"`
	event.Tokens
}

func (c *command) usage() error {
	// For a person, the sums follow the days. "all" sorts after any date.
	const all = "all"
	sums := map[[2]string]spending{}
	err := c.store.Entries(func(_ int, e transcript.Entry) {
		if e.Kind != transcript.Used {
			return
		}
		day, model := time.UnixMilli(e.Time).Format(time.DateOnly), cmp.Or(e.Label, "unknown")
		keys := [][2]string{{day, model}, {all, model}, {all, ""}}
		if c.json {
			keys = keys[:1]
		}
		for _, key := range keys {
			sums[key] = spending{key[0], key[1], sums[key].Turns + 1, sums[key].Plus(e.Tokens)}
		}
	})
	if err != nil {
		return err
	}
	rows := slices.SortedFunc(maps.Values(sums), func(a, b spending) int {
		return cmp.Or(strings.Compare(a.Day, b.Day), strings.Compare(cmp.Or(a.Model, "\xff"), cmp.Or(b.Model, "\xff")))
	})
	c.all = true
	count := c.counter()
	return report(c, table.Columns("DAY", "MODEL", ">TURNS", ">INPUT", ">CACHED", ">OUTPUT"), rows, func(s spending) []string {
		return []string{s.Day, cmp.Or(s.Model, all), strconv.Itoa(s.Turns), count(s.Input), count(s.Cached), count(s.Output)}
	})
}
