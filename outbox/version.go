package outbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"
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

// Checker is a payload type that can tell a damaged entry from a sound one.
// It is asked about each entry that goes into a backup or comes out of one.
type Checker interface {
	// CheckEntry reports what is wrong with the payload, or with its being stored
	// under that key, group and time. As in [Entry], at may have been made zero.
	CheckEntry(key, group string, at time.Time) error
}

// versionOf returns the version of the payload type T, and its migrator if it has one.
func versionOf[T any]() (int, Migrator) {
	payload := reflect.TypeFor[T]()
	if payload.Kind() == reflect.Pointer {
		payload = payload.Elem()
	}
	// A pointer to a zero value has the methods of either receiver.
	versioned, ok := reflect.TypeAssert[Versioned](reflect.New(payload))
	if !ok {
		return 0, nil
	}
	migrator, _ := versioned.(Migrator)
	return versioned.PayloadVersion(), migrator
}

// load decodes rows, and writes back those that it upgraded.
func (q *Queue[T]) load(ctx context.Context, rows []*row) ([]Entry[T], error) {
	entries := make([]Entry[T], len(rows))
	var upgraded []int
	for i, r := range rows {
		entries[i] = q.decode(r)
		if entries[i].Readable && r.Version < q.version {
			upgraded = append(upgraded, i)
		}
	}
	if len(upgraded) == 0 {
		return entries, nil
	}
	return entries, q.store.write(ctx, func(w writer) error {
		for _, i := range upgraded {
			err := w.Exec("UPDATE entries SET version = ?, payload = ? WHERE id = ? AND coalesce(version, 0) = ?",
				q.version, []byte(entries[i].Raw), rows[i].ID, rows[i].Version)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// decode returns r as an entry. If its payload cannot be read, the entry says why.
func (q *Queue[T]) decode(r *row) Entry[T] {
	entry := entryOf[T](r)
	payload, raw, err := q.readPayload(r)
	if err == nil {
		entry.Payload = payload
		entry.Raw = raw
		entry.Readable = true
		return entry
	}

	entry.Detail = err.Error()
	switch {
	case r.Version > q.version:
		entry.Reason = ReasonNewerVersion
	case q.needsMigration(r):
		entry.Reason = ReasonMigrationFailed
	default:
		entry.Reason = ReasonUnreadable
	}
	if entry.State.Pending() {
		entry.State = Held
	}
	return entry
}

func (q *Queue[T]) needsMigration(r *row) bool { return r.Version < q.version && q.migrator != nil }

// readPayload returns r's payload at the current version, decoded and as JSON.
func (q *Queue[T]) readPayload(r *row) (payload T, raw json.RawMessage, err error) {
	if r.Version > q.version {
		return payload, nil, fmt.Errorf("%s: its payload is version %d, and this one reads up to %d",
			needsNewer, r.Version, q.version)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("reading the payload panicked: %v", cause)
		}
	}()

	raw = r.Payload
	if q.needsMigration(r) {
		// The hook gets a copy, so that its failure leaves the entry untouched.
		raw, err = q.migrator.Migrate(bytes.Clone(raw), r.Version)
		if err != nil {
			return payload, nil, fmt.Errorf("migrating from version %d to %d: %w", r.Version, q.version, err)
		}
	}
	if err := json.Unmarshal(raw, &payload); err != nil {
		return payload, nil, fmt.Errorf("the stored payload cannot be read: %w", err)
	}
	return payload, raw, nil
}

// checkPayload reports what is wrong with r's payload. One of a later version cannot be judged.
func (q *Queue[T]) checkPayload(r *row) error {
	if r.Version > q.version {
		return nil
	}
	payload, raw, err := q.readPayload(r)
	if err != nil {
		return err
	}
	checker, ok := any(&payload).(Checker)
	// If T is a pointer, it has the method itself, and null leaves it nil.
	if !ok && string(raw) != "null" {
		checker, ok = any(payload).(Checker)
	}
	if !ok {
		return nil
	}
	return checker.CheckEntry(r.Key, r.Group, r.At)
}
