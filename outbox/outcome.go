package outbox

import (
	"encoding/json"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/backoff"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

const (
	// maxRecheck bounds one entry's wait.
	maxRecheck = 6 * time.Hour
	// maxRetryAfter bounds the wait that a server can name.
	maxRetryAfter = 24 * time.Hour
	// maxDetail bounds the characters of a reason or a detail, which may quote a server.
	maxDetail = 4000
)

var retryPolicy = backoff.Policy{First: 5 * time.Second, Max: 15 * time.Minute}

// Outcome is what became of an attempt. The zero Outcome is a [Retry].
type Outcome struct {
	state  State // empty for a retry
	scope  Scope
	reason string
	detail string
	wait   time.Duration // until a hold's next probe, or as the server named it for a retry
	value  string        // JSON
	// mayLand marks a hold whose attempt has an unknown outcome, and notSent a retry whose attempt has not.
	mayLand bool
	notSent bool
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

// Retry says that the attempt failed, and that the server may have acted on it
// or may yet. The entry waits 5 seconds, doubling to 15 minutes, with jitter.
// Failures in a row are taken for an outage, which is probed with one entry at a time.
func Retry(err error) Outcome {
	if err == nil {
		return Outcome{}
	}
	return Outcome{detail: text.Clip(err.Error(), maxDetail)}
}

// Hold says that the server did not take the entry, and that scope must wait
// for the condition named by reason. It is tried again after recheck (for one
// entry, at most 6 hours), and shows as held until an attempt goes through.
func Hold(scope Scope, reason, detail string, recheck time.Duration) Outcome {
	return Outcome{
		state:  Held,
		scope:  scope,
		reason: text.Clip(reason, maxDetail),
		detail: text.Clip(detail, maxDetail),
		wait:   recheck,
	}
}

// Reject says that the server will never take the entry. It stays on record.
func Reject(reason, detail string) Outcome {
	return Outcome{state: Rejected, reason: text.Clip(reason, maxDetail), detail: text.Clip(detail, maxDetail)}
}

// NotSent marks a [Retry] whose request cannot have reached the server, as when
// the connection was refused. It then puts no other entry of its key in doubt.
func (o Outcome) NotSent() Outcome {
	o.notSent = true
	return o
}

// After gives a [Retry] the wait that the server named, up to a day. Until that
// is over only [Queue.FlushAll] sends anything: a new entry earns no probe.
func (o Outcome) After(wait time.Duration) Outcome {
	if o.isRetry() {
		o.wait = min(wait, maxRetryAfter)
	}
	return o
}

// With keeps value, as JSON, on a [Hold] of a group or of everything, for
// [ActiveHold.Value]. A value that does not encode is not kept.
func (o Outcome) With(value any) Outcome {
	encoded, err := json.Marshal(value)
	if err == nil {
		o.value = string(encoded)
	}
	return o
}

func (o Outcome) isRetry() bool { return o.state == "" }

// isFirm reports a retry whose wait the server named.
func (o Outcome) isFirm() bool { return o.isRetry() && o.wait > 0 }

// isUnknown reports that the server may have acted on the attempt, or may yet.
func (o Outcome) isUnknown() bool { return o.mayLand || (o.isRetry() && !o.notSent) }

// isFinal reports an answer about the entry itself, which shows that nothing holds it back.
func (o Outcome) isFinal() bool { return o.state == Delivered || o.state == Rejected }

// holdsMany reports a hold that is not the entry's fault.
func (o Outcome) holdsMany() bool { return o.scope == ThisGroup || o.scope == Everything }

// dueAfter returns the due time of an entry that is to wait.
func dueAfter(now time.Time, wait time.Duration) time.Time {
	return now.Add(min(max(wait, 0), maxRecheck))
}
