package outbox

import (
	"database/sql"
	"encoding/json"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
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
	ID         int64
	Key, Group string
	At         time.Time
	State      State
	// Reason is a short code for the state, and Detail a sentence for a person.
	Reason, Detail     string
	Attempts           int
	Submitted, Updated time.Time
	// Payload is zero unless Readable. Raw is its stored JSON, unknown fields and all.
	Payload  T
	Readable bool
	Raw      json.RawMessage
}

// row is an entry as the table and a backup hold it.
type row struct {
	id       int64
	Stamp    int64           `json:"stamp,string"`
	Queue    string          `json:"queue"`
	Key      string          `json:"key"`
	Group    string          `json:"group"`
	At       time.Time       `json:"at,omitzero"`
	State    State           `json:"state"`
	Reason   string          `json:"reason,omitempty"`
	Detail   string          `json:"detail,omitempty"`
	Attempts int             `json:"attempts"`
	Due      time.Time       `json:"dueAt,omitzero"`
	Created  time.Time       `json:"submittedAt"`
	Updated  time.Time       `json:"updatedAt"`
	Version  int             `json:"version"`
	Payload  json.RawMessage `json:"payload,omitempty"`
	// Damaged stands in a backup for a Payload that is not JSON.
	Damaged []byte `json:"damagedPayload,omitempty"`
	extra   []byte
	rivals  sql.Null[int] // read only by a flush
}

const (
	storedColumns = "stamp, queue, key, grp, at, state, reason, detail, attempts, due, created, updated, version, payload, extra"
	storedValues  = "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
	rowColumns    = "id, stamp, queue, key, grp, at, state, reason, detail, attempts, due, created, updated, coalesce(version, 0), payload, extra"
	selectRows    = "SELECT " + rowColumns + " FROM entries "

	// isPending is spelled as in the index that it selects.
	isPending = "(state = 'queued' OR state = 'held')"
	// isRanked marks the entries that compete for their key.
	isRanked = "state != 'superseded' AND state != 'dropped'"
)

func scanRow(source sqlite.Row) (r row, err error) {
	err = source.Scan(r.fields()...)
	return r, err
}

func scanContender(source sqlite.Row) (r row, err error) {
	err = source.Scan(append(r.fields(), &r.rivals)...)
	return r, err
}

func (r *row) fields() []any {
	return []any{&r.id, &r.Stamp, &r.Queue, &r.Key, &r.Group, sqlite.Time(&r.At), (*string)(&r.State), &r.Reason, &r.Detail,
		&r.Attempts, sqlite.Time(&r.Due), sqlite.Time(&r.Created), sqlite.Time(&r.Updated), &r.Version, (*[]byte)(&r.Payload), &r.extra}
}

// findRow returns the first row that meets a condition, or one whose id is 0.
func findRow(c *sqlite.Conn, condition string, args ...any) (row, error) {
	r, err := scanRow(c.Row(selectRows+condition, args...))
	_, err = sqlite.Found(err)
	return r, err
}

func (r *row) values() []any {
	return []any{r.Stamp, r.Queue, r.Key, r.Group, sqlite.Micros(r.At), string(r.State), r.Reason, r.Detail,
		r.Attempts, sqlite.Micros(r.Due), sqlite.Micros(r.Created), sqlite.Micros(r.Updated), r.Version, []byte(r.Payload), r.extra}
}

func (r *row) insert(c *sqlite.Conn) error {
	result, err := c.Run("INSERT INTO entries ("+storedColumns+") VALUES "+storedValues, r.values()...)
	if err == nil {
		r.id, err = result.LastInsertId()
	}
	return err
}

func (r *row) update(c *sqlite.Conn) error {
	return c.Exec("UPDATE entries SET ("+storedColumns+") = "+storedValues+" WHERE id = ?", append(r.values(), r.id)...)
}

func (r *row) sameMessage(other *row) bool {
	return r.At.Equal(other.At) && r.Version == other.Version && string(r.Payload) == string(other.Payload)
}
