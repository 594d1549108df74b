package output

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"hmm/cmd/hmm-proc/internal/api"
)

// CheckCursor refuses a query whose cursor is not one of this log's.
func (l *Log) CheckCursor(q api.Query) error {
	if q.SessionID != "" && q.SessionID != l.ID {
		return api.CursorStale.Errorf("that cursor belongs to a log that is gone; read again without it")
	}
	if last := l.Last(); q.After != nil && *q.After > last {
		return api.CursorStale.Errorf("cursor %d is beyond the end of the log, which is %d; read again without it", *q.After, last)
	}
	return nil
}

// Read returns the entries that q selects: the last q.Tail of them or, with no
// Tail, the first api.MaxEntries. Either way they fit q.LimitBytes.
func (l *Log) Read(q api.Query) (*api.Page, error) {
	pattern, err := api.Pattern(q.Match)
	if err != nil {
		return nil, err
	}
	var after, from int64
	if q.After != nil {
		after = *q.After
	}
	if q.Context == 0 { // else a match before the cursor can have context after it
		from = after
	}
	l.mu.Lock()
	chunks, page := l.since(from), &api.Page{SessionID: l.ID, Next: l.last, Entries: []api.Entry{}}
	l.mu.Unlock()
	if q.After != nil && len(chunks) > 0 {
		page.Dropped = max(0, chunks[0].first-1-after)
	}

	if pattern != nil && q.Context == 0 {
		chunks = slices.DeleteFunc(chunks, func(c chunk) bool { return !c.mayMatch(pattern) })
	}
	size := 0
	for entry := range matching(filtered(chunks, q), pattern, q.Context) {
		if entry.Cursor <= after {
			continue
		}
		entry.Text = plain(entry.Text)
		if n := len(page.Entries); q.Tail == 0 && n > 0 && (n == api.MaxEntries || size+len(entry.Text) > q.LimitBytes) {
			page.More, page.Next = true, page.Entries[n-1].Cursor
			break
		}
		page.Entries, size = append(page.Entries, entry), size+len(entry.Text)
		for q.Tail > 0 && (len(page.Entries) > q.Tail || size > q.LimitBytes && len(page.Entries) > 1) {
			page.Truncated = true
			page.Entries, size = page.Entries[1:], size-len(page.Entries[0].Text)
		}
	}
	page.Truncated = page.Truncated && len(page.Entries) < q.Tail
	if size > q.LimitBytes { // one entry, which alone is too long
		page.Entries[0].Text, page.Truncated = strings.ToValidUTF8(page.Entries[0].Text[:q.LimitBytes], ""), true
	}
	return page, nil
}

func filtered(chunks []chunk, q api.Query) iter.Seq[line] {
	return func(yield func(line) bool) {
		for _, c := range chunks {
			if q.Stream != api.Both && q.Stream != c.stream {
				continue
			}
			for l := range c.lines() {
				if l.Time.Before(q.Since) {
					break
				}
				if !yield(l) {
					return
				}
			}
		}
	}
}

// matching gives the lines that match, with their context, as grep -C does.
func matching(lines iter.Seq[line], pattern *regexp.Regexp, context int) iter.Seq[api.Entry] {
	return func(yield func(api.Entry) bool) {
		var recent []api.Entry
		owed := 0
		for l := range lines {
			recent = append(recent, l.Entry)
			if pattern == nil || l.matches(pattern) {
				owed = context + 1
			}
			if owed == 0 {
				recent = recent[max(0, len(recent)-context):]
				continue
			}
			for _, entry := range recent {
				if !yield(entry) {
					return
				}
			}
			recent, owed = recent[:0], owed-1
		}
	}
}
