package output

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"hmm/cmd/hmm-proc/internal/api"
)

func pumped(t *testing.T, l *Log) (w *os.File, finish func()) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		l.Pump(api.Stdout, r)
		close(done)
	}()
	return w, func() {
		_ = w.Close()
		<-done
	}
}

func read(t *testing.T, l *Log, q api.Query) (*api.Page, string) {
	t.Helper()
	if q.Stream = api.Both; q.LimitBytes == 0 {
		q.LimitBytes = Capacity
	}
	page, err := l.Read(q)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, e := range page.Entries {
		text.WriteString(e.Text)
	}
	return page, text.String()
}

func TestAFloodKeepsItsNewestLinesAndHidesNoMatch(t *testing.T) {
	const total = 900_000
	l := New()
	found, _ := l.Watch(regexp.MustCompile(`^1234$`), 0)
	var batch []byte
	for i := 1; i <= total; i++ {
		if batch = fmt.Appendln(batch, i); i%997 == 0 || i == total {
			l.add(api.Stdout, batch, "")
			batch = batch[:0]
		}
	}
	if e := <-found; e.Cursor != 1234 {
		t.Errorf("matched %+v", e)
	}
	page, _ := read(t, l, api.Query{After: new(int64(0))})
	next := page.Dropped + 1
	for ; len(page.Entries) > 0; page, _ = read(t, l, api.Query{After: &page.Next}) {
		for _, e := range page.Entries {
			if e.Cursor != next || e.Text != fmt.Sprintln(next) {
				t.Fatalf("line %d is %+v", next, e)
			}
			next++
		}
	}
	if next != total+1 || len(l.ring) != Capacity {
		t.Errorf("paging ended before %d, in a ring of %d", next, len(l.ring))
	}
}

func TestQueriesSelectLines(t *testing.T) {
	l := New()
	l.add(api.Stdout, []byte("a\nb\n\x1b[31mpan\x1b[0mic\r\nd\ne\nf\npanic\n"), "")
	for _, c := range []struct {
		q               api.Query
		want            string
		next            int64
		more, truncated bool
	}{
		{api.Query{Tail: 2}, "f\npanic\n", 7, false, false},
		{api.Query{Tail: 9, LimitBytes: 9}, "f\npanic\n", 7, false, true},
		{api.Query{Tail: 1, LimitBytes: 3}, "pan", 7, false, true},
		{api.Query{After: new(int64(1)), LimitBytes: 9}, "b\npanic\n", 3, true, false},
		{api.Query{Match: "^panic$", Context: 1}, "b\npanic\nd\nf\npanic\n", 7, false, false},
		{api.Query{Match: "panic", Context: 1, After: new(int64(3))}, "d\nf\npanic\n", 7, false, false},
		{api.Query{After: new(int64(7))}, "", 7, false, false},
	} {
		if page, text := read(t, l, c.q); text != c.want || page.Next != c.next || page.More != c.more || page.Truncated != c.truncated {
			t.Errorf("%+v: %q, %+v", c.q, text, page)
		}
	}
}

func TestAPromptMatchesOnceAndALineMatchesAcrossPauses(t *testing.T) {
	l := New()
	w, finish := pumped(t, l)
	prompt, _ := l.Watch(regexp.MustCompile(`Name\?`), 0)
	_, _ = w.WriteString("Name? ")
	after := (<-prompt).Cursor
	again, _ := l.Watch(regexp.MustCompile(`Name\?`), after)
	whole, _ := l.Watch(regexp.MustCompile(`^Name\? Bo$`), after)
	_, _ = w.WriteString("Bo\n")
	if finish(); len(again) != 0 || len(whole) != 1 {
		t.Errorf("the prompt matched again %d times, and the whole line %d", len(again), len(whole))
	}
}

func FuzzPump(f *testing.F) {
	f.Add("a\n\x1b]0;title\x07b\x1b[1", 3)
	f.Add("€", 40_000)
	f.Fuzz(func(t *testing.T, piece string, times int) {
		text := strings.Repeat(piece, max(0, min(times, 200_000/(len(piece)+1))))
		l := New()
		w, finish := pumped(t, l)
		_, _ = w.WriteString(text)
		finish()
		var got strings.Builder
		for _, c := range l.since(0) {
			for line := range c.lines() {
				got.WriteString(line.Text)
				if len(plain(line.Text)) > min(len(line.Text), maxEntry) || utf8.ValidString(text) && !utf8.ValidString(line.Text) {
					t.Fatalf("a bad entry of %d bytes", len(line.Text))
				}
			}
		}
		if got.String() != text {
			t.Fatalf("%d bytes came back as %d others", len(text), got.Len())
		}
	})
}
