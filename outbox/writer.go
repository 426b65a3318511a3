package outbox

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// writer changes rows within one transaction.
type writer struct {
	*sqlite.Conn
	now time.Time
}

// write runs fn in a transaction, which is on disk when write returns nil.
func (s *Store) write(ctx context.Context, fn func(writer) error) error {
	return s.db.Write(ctx, func(c *sqlite.Conn) error {
		return fn(writer{Conn: c, now: s.now()})
	})
}

// overwrite stores r as it is, over the row of its ID.
func (w writer) overwrite(r *row) error {
	const update = "UPDATE entries SET (" + storedColumns + ") = " + storedValues + " WHERE id = ?"
	return w.Exec(update, append(r.values(), r.ID)...)
}

// saveMessage stores any change to r.
func (w writer) saveMessage(r *row) error {
	r.touch(w.now)
	return w.overwrite(r)
}

// saveState stores a change to r that leaves its message alone, which is cheaper.
func (w writer) saveState(r *row) error {
	r.touch(w.now)
	return w.Exec(`UPDATE entries SET (state, reason, detail, attempts, due, doubt, updated, revision)
		= (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?`,
		string(r.State), r.Reason, r.Detail, r.Attempts,
		sqlite.Micros(r.Due), sqlite.Micros(r.Doubt), sqlite.Micros(r.Updated), r.Revision, r.ID)
}
