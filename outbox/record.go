package outbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// record is an entry as a backup holds it.
type record struct {
	Stamp    int64     `json:"stamp,string"`
	Queue    *string   `json:"queue"`
	Key      string    `json:"key"`
	Group    string    `json:"group"`
	At       time.Time `json:"at,omitzero"`
	State    State     `json:"state"`
	Reason   string    `json:"reason,omitempty"`
	Detail   string    `json:"detail,omitempty"`
	Attempts int       `json:"attempts"`
	Due      time.Time `json:"dueAt,omitzero"`
	Resend   time.Time `json:"resendAt,omitzero"`
	Doubt    time.Time `json:"doubtUntil,omitzero"`
	Created  time.Time `json:"submittedAt"`
	Updated  time.Time `json:"updatedAt"`
	// Revision is left out unless it says more than Updated.
	Revision int64           `json:"revision,string,omitempty"`
	Version  int             `json:"version"`
	Payload  json.RawMessage `json:"payload,omitempty"`
	// Damaged stands for a payload that failed its checks in the store it was
	// exported from. It tells such a payload from one that the file has damaged.
	Damaged []byte `json:"damagedPayload,omitzero"`
}

// progress orders the states by how final they are.
var progress = map[State]int{Queued: 1, Held: 1, Rejected: 2, Superseded: 3, Dropped: 4, Delivered: 5}

// check reports what is wrong with a record, but for the content of its payload.
func (rec *record) check() error {
	hasPayload := rec.Payload != nil || rec.Damaged != nil
	isNamed := rec.Stamp > 0 && rec.Queue != nil && rec.Key != ""
	switch {
	case !isNamed || !hasPayload || rec.Created.IsZero():
		return errors.New("an outbox entry needs a stamp, a queue, a key, submittedAt and a payload")
	case progress[rec.State] == 0:
		return fmt.Errorf("an outbox entry cannot be in the state %.20q", rec.State)
	case rec.Attempts < 0 || rec.Version < 0:
		return errors.New("an outbox entry cannot have negative attempts or a negative version")
	default:
		return nil
	}
}

// recordOf returns r in a form that JSON can hold.
func recordOf(r *row, damaged bool) record {
	rec := record{
		Stamp:    r.Stamp,
		Queue:    &r.Queue,
		Key:      r.Key,
		Group:    r.Group,
		At:       writable(r.At),
		State:    r.State,
		Reason:   r.Reason,
		Detail:   r.Detail,
		Attempts: max(r.Attempts, 0),
		Doubt:    writable(r.Doubt),
		Created:  writable(r.Created),
		Updated:  writable(r.Updated),
		Version:  r.Version,
		Payload:  r.Payload,
	}
	if rec.Created.IsZero() {
		rec.Created = time.Unix(0, 0).UTC() // which the table cannot tell from no time
	}
	if r.Revision > sqlite.Micros(r.Updated) {
		rec.Revision = r.Revision
	}
	switch {
	case sqlite.Micros(r.Due) <= 0:
		// It is due at once, or never.
	case r.awaitsResend():
		rec.Resend = writable(r.Due)
	default:
		rec.Due = writable(r.Due)
	}
	if damaged {
		rec.Payload = nil
		rec.Damaged = append([]byte{}, r.Payload...)
	}
	return rec
}

func (rec *record) row(extra []byte) *row {
	r := &row{
		Stamp:    rec.Stamp,
		Queue:    *rec.Queue,
		Key:      rec.Key,
		Group:    rec.Group,
		At:       asStored(writable(rec.At)),
		State:    rec.State,
		Reason:   rec.Reason,
		Detail:   rec.Detail,
		Attempts: rec.Attempts,
		Doubt:    rec.Doubt,
		Created:  asStored(writable(rec.Created)),
		Updated:  rec.Updated,
		Revision: rec.Revision,
		Version:  rec.Version,
		Payload:  rec.Payload,
		Extra:    extra,
	}
	switch {
	case r.State.Pending():
		r.Due = rec.Due
	case r.State == Delivered:
		r.Due = rec.Resend
	}
	if rec.Payload == nil {
		r.Payload = rec.Damaged
	}
	return r
}

// fitsInLine reports whether payload can stand as it is in a line of a backup.
func fitsInLine(payload []byte) bool {
	if !utf8.Valid(payload) || !json.Valid(payload) {
		return false
	}
	// Decoders limit the depth of JSON, and a line puts two objects around the payload.
	const shortestTooDeep = 10_000
	return len(payload) < shortestTooDeep || json.Valid(fmt.Appendf(nil, "[[%s]]", payload))
}
