package outbox

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

const needsNewer = "needs a newer miniwatch"

// Versioned is a payload type that declares a version. One that does not is
// stored as version 0 and never migrated. The method is called on a zero value.
type Versioned interface {
	PayloadVersion() int
}

// Migrator is a [Versioned] type that upgrades stored JSON. Without it, data of
// an earlier version is taken as it is.
type Migrator interface {
	// Migrate returns data, stored at fromVersion, as the current version. It
	// should keep the fields that it does not know.
	Migrate(data json.RawMessage, fromVersion int) (json.RawMessage, error)
}

func entryOf[T any](r row) Entry[T] {
	return Entry[T]{ID: r.id, Key: r.Key, Group: r.Group, At: r.At, State: r.State, Reason: r.Reason, Detail: r.Detail,
		Attempts: r.Attempts, Submitted: r.Created, Updated: r.Updated, Raw: r.Payload}
}

// load decodes rows, and writes back those that it upgraded.
func (q *Queue[T]) load(ctx context.Context, rows []row) ([]Entry[T], error) {
	entries := make([]Entry[T], len(rows))
	var upgraded []int
	for i, r := range rows {
		entry := entryOf[T](r)
		if reason, err := q.decode(&entry, r.Version); err != nil {
			entry = entryOf[T](r)
			if entry.Reason, entry.Detail = reason, err.Error(); entry.State.Pending() {
				entry.State = Held
			}
		} else if r.Version < q.version {
			upgraded = append(upgraded, i)
		}
		entries[i] = entry
	}
	if len(upgraded) == 0 {
		return entries, nil
	}
	return entries, q.store.db.Write(ctx, func(c *sqlite.Conn) error {
		for _, i := range upgraded {
			if err := c.Exec("UPDATE entries SET version = ?, payload = ? WHERE id = ? AND coalesce(version, 0) = ?",
				q.version, []byte(entries[i].Raw), rows[i].id, rows[i].Version); err != nil {
				return err
			}
		}
		return nil
	})
}

// decode fills entry's payload, or says why it cannot.
func (q *Queue[T]) decode(entry *Entry[T], stored int) (reason string, err error) {
	if stored > q.version {
		return ReasonNewerVersion, fmt.Errorf("%s: its payload is version %d, and this one reads up to %d", needsNewer, stored, q.version)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("reading the payload panicked: %v", cause)
		}
	}()
	reason = ReasonUnreadable
	if stored < q.version && q.migrator != nil {
		reason = ReasonMigrationFailed
		// The hook gets a copy, so that its failure leaves the entry untouched.
		if entry.Raw, err = q.migrator.Migrate(append(json.RawMessage(nil), entry.Raw...), stored); err != nil {
			return reason, fmt.Errorf("migrating from version %d to %d: %w", stored, q.version, err)
		}
	}
	if err := json.Unmarshal(entry.Raw, &entry.Payload); err != nil {
		return reason, fmt.Errorf("the stored payload cannot be read: %w", err)
	}
	entry.Readable = true
	return "", nil
}
