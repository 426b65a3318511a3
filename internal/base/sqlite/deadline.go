package sqlite

import "time"

// clockSlack is how far a stored time may lie ahead before we take it that the
// clock has jumped back, and stop trusting deadlines counted from it.
const clockSlack = time.Hour

// Within reports whether a deadline that was stored at since still holds at now.
func Within(now, since, until time.Time) bool {
	return now.Before(until) && now.After(since.Add(-clockSlack))
}
