package term

import (
	"strconv"
	"time"
)

// Count abbreviates a number of tokens: 950, 45.2k, 1.0m.
func Count(n int64) string {
	switch {
	case n < 1000:
		return strconv.FormatInt(n, 10)
	case n < 999_950: // from here on it would round to 1000.0k
		return tenths(n, 1000) + "k"
	default:
		return tenths(n, 1_000_000) + "m"
	}
}

// Elapsed abbreviates a length of time: 2.1s, 3m07s.
func Elapsed(d time.Duration) string {
	if d < time.Minute-50*time.Millisecond {
		return tenths(int64(d), int64(time.Second)) + "s"
	}
	seconds := int(d.Round(time.Second).Seconds())
	return strconv.Itoa(seconds/60) + "m" + strconv.Itoa(100 + seconds%60)[1:] + "s"
}

// Age abbreviates the time since then: 5m, 3h, 12d.
func Age(then time.Time) string {
	switch d := time.Since(then); {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return strconv.Itoa(int(d.Minutes())) + "m"
	case d < 24*time.Hour:
		return strconv.Itoa(int(d.Hours())) + "h"
	default:
		return strconv.Itoa(int(d.Hours()/24)) + "d"
	}
}

func tenths(n, unit int64) string {
	rounded := (n/(unit/20) + 1) / 2
	return strconv.FormatInt(rounded/10, 10) + "." + strconv.FormatInt(rounded%10, 10)
}
