// Package clock holds the one rule for stored times: a time that lies ahead of
// the present was written under a wrong clock, and proves nothing. It does not
// make anything fresh, keep anything waiting, or beat a later write.
package clock

import (
	"context"
	"time"
)

// Slack is how far the clocks of two honest machines may differ.
const Slack = 5 * time.Minute

// Horizon returns the latest stored time that can be believed at now.
func Horizon(now time.Time) time.Time { return now.Add(Slack) }

// Ahead reports whether stored lies too far in the future to be believed.
func Ahead(stored, now time.Time) bool { return stored.After(Horizon(now)) }

// Within reports whether a period that was stored at since, and lasts until
// until, still holds at now.
func Within(now, since, until time.Time) bool {
	return now.Before(until) && !Ahead(since, now)
}

// Elapsed reports whether gap has passed since a stored time. It has if that
// time is zero, or cannot be believed.
func Elapsed(now, since time.Time, gap time.Duration) bool {
	return !Within(now, since, since.Add(gap))
}

// OrSystem returns now, or [time.Now] if that is nil.
func OrSystem(now func() time.Time) func() time.Time {
	if now == nil {
		return time.Now
	}
	return now
}

// Sleep waits for d. It returns ctx's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
