package outbox

import (
	"encoding/json"
	"time"
)

// State is where an entry stands.
type State string

// The states.
const (
	Queued     State = "queued"
	Held       State = "held" // waits for a condition, named by its Reason
	Rejected   State = "rejected"
	Superseded State = "superseded"
	Delivered  State = "delivered"
	// Dropped entries are in no list. They are kept so that an old backup cannot revive them.
	Dropped State = "dropped"
)

// Pending reports whether an entry in this state is still to be sent.
func (s State) Pending() bool { return s == Queued || s == Held }

// The reasons that the queue itself gives.
const (
	ReasonRetrying        = "retrying"
	ReasonNewerVersion    = "newer_version"
	ReasonMigrationFailed = "migration_failed"
	ReasonUnreadable      = "unreadable"
	ReasonPanic           = "handler_panicked"
)

// Message is what a caller submits.
type Message[T any] struct {
	// Key names what the payload is about. If empty, the message stands alone.
	Key string
	// Group names entries that can be held together, such as one user's.
	Group string
	// At ranks the messages of a key. With none, they rank by submission.
	At      time.Time
	Payload T
	// Wait, if made by [Hold], enters the message as held.
	Wait Outcome
}

// Entry is a stored message.
type Entry[T any] struct {
	ID    int64
	Key   string
	Group string
	// At is the message's, or zero if that was ahead of the clock and another message corrected it.
	At    time.Time
	State State
	// Reason is a short code for the state, and Detail a sentence for a person.
	Reason    string
	Detail    string
	Attempts  int
	Submitted time.Time
	Updated   time.Time
	// ResendAt is set on a delivered entry that will be sent once more. See [DoubtPeriod].
	ResendAt time.Time
	// Payload is zero unless Readable. Raw is its stored JSON, unknown fields and all.
	Payload  T
	Readable bool
	Raw      json.RawMessage
}

// entryOf returns r as an entry whose payload is still to be decoded.
func entryOf[T any](r *row) Entry[T] {
	entry := Entry[T]{
		ID:        r.ID,
		Key:       r.Key,
		Group:     r.Group,
		At:        r.At,
		State:     r.State,
		Reason:    r.Reason,
		Detail:    r.Detail,
		Attempts:  r.Attempts,
		Submitted: r.Created,
		Updated:   r.Updated,
		Raw:       r.Payload,
	}
	if r.awaitsResend() {
		entry.ResendAt = r.Due
	}
	return entry
}
