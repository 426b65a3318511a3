package text

import (
	"fmt"
	"time"
)

// Span rounds d to the one unit that a person would use.
func Span(d time.Duration) string {
	d = d.Abs()
	switch {
	case d < time.Minute:
		return "under a minute"
	case d < 2*time.Hour:
		return Count(int(d.Minutes()), "minute")
	case d < 48*time.Hour:
		return Count(int(d.Hours()), "hour")
	}
	return Count(int(d.Hours()/24), "day")
}

// Relative returns "3 hours ago" or "in 2 days".
func Relative(t, now time.Time) string {
	if t.After(now) {
		return "in " + Span(t.Sub(now))
	}
	return Span(now.Sub(t)) + " ago"
}

// Stamp returns t to the minute, in UTC.
func Stamp(t time.Time) string {
	return t.UTC().Format("Mon 2006-01-02 15:04 UTC")
}

// Stopwatch returns a solving time as "1:31".
func Stopwatch(milliseconds int64) string {
	return fmt.Sprintf("%d:%02d", milliseconds/60_000, milliseconds/1000%60)
}
