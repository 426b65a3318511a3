package outbox

import (
	"math/rand/v2"
	"time"
)

const (
	firstBackoff = 5 * time.Second
	maxBackoff   = 15 * time.Minute
	// maxRecheck bounds one entry's wait, so a due time beyond it means that the clock jumped back.
	maxRecheck = 6 * time.Hour
)

// Outcome is what became of an attempt. The zero Outcome is a [Retry].
type Outcome struct {
	state          State
	scope          Scope
	reason, detail string
	recheck        time.Duration
}

// Scope is what a [Hold] stops.
type Scope string

// The scopes.
const (
	ThisEntry  Scope = "entry"
	ThisGroup  Scope = "group"
	Everything Scope = "everything"
	// Outage is the queue's own pause after a [Retry]. It is not for [Hold].
	Outage Scope = "outage"
)

// Deliver says that the server has confirmed the entry.
func Deliver() Outcome { return Outcome{state: Delivered} }

// Retry says that the attempt failed, or that its result is unknown. The entry
// waits 5 seconds, doubling to 15 minutes, with jitter. Failures in a row are
// taken for an outage, which is probed with one entry at a time.
func Retry(err error) Outcome { return Outcome{detail: err.Error()} }

// Hold says that scope must wait for the condition named by reason. It is
// tried again after recheck (for one entry, at most 6 hours), and shows as held
// until an attempt goes through.
func Hold(scope Scope, reason, detail string, recheck time.Duration) Outcome {
	return Outcome{Held, scope, reason, detail, recheck}
}

// Reject says that the server will never take the entry. It stays on record.
func Reject(reason, detail string) Outcome {
	return Outcome{state: Rejected, reason: reason, detail: detail}
}

func (o Outcome) isRetry() bool { return o.state == "" }

// holdsMany reports a hold that is not the entry's fault.
func (o Outcome) holdsMany() bool { return o.scope == ThisGroup || o.scope == Everything }

// backoff returns the wait after the given number of failures, from 1.
func backoff(failures int) time.Duration {
	limit := min(firstBackoff<<min(failures-1, 16), maxBackoff)
	return limit - rand.N(limit/4)
}
