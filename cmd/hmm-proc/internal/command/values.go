package command

import (
	"strconv"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"hmm/pipeline/cli"
)

// milliseconds rounds up, since zero stands for the default.
func milliseconds(d time.Duration) int64 {
	return d.Milliseconds() + int64(min(1, d%time.Millisecond))
}

func parseCursor(word string) (*int64, error) {
	cursor, err := strconv.ParseInt(word, 10, 64)
	if err != nil || cursor < 0 {
		return nil, cli.Usagef("--after-cursor: %q is not a cursor; --json shows them", word)
	}
	return &cursor, nil
}

// parseSince returns how many milliseconds ago a duration or a time is.
func parseSince(word string, now time.Time) (int64, error) {
	ago, err := str2duration.ParseDuration(word)
	if then, timeErr := time.Parse(time.RFC3339, word); timeErr == nil {
		ago, err = now.Sub(then), nil
	}
	if err != nil || ago <= 0 {
		return 0, cli.Usagef("--since: expected a duration such as 5m, or a past time such as 2006-01-02T15:04:05Z")
	}
	return milliseconds(ago), nil
}
