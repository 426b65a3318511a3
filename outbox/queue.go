package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// MaxPayload is the most JSON that one message may hold.
const MaxPayload = 1 << 20

// Errors of [Queue.Requeue], [Queue.Drop] and [Queue.Amend], for [errors.Is].
var (
	ErrNoEntry = fail.New(miniwatch.NotFound, "no such entry")
	ErrFinal   = errors.New("cannot be changed")
)

// Queue is a named queue of payloads that encode as JSON.
type Queue[T any] struct {
	store     *Store
	name      string
	version   int
	migrator  Migrator
	wake      chan struct{}
	lastFlush atomic.Int64 // when it began
}

// NewQueue returns the queue of that name in store.
func NewQueue[T any](store *Store, name string) *Queue[T] {
	q := &Queue[T]{store: store, name: name, wake: make(chan struct{}, 1)}
	// A pointer to a zero value has the methods of either receiver.
	payload := reflect.TypeFor[T]()
	if payload.Kind() == reflect.Pointer {
		payload = payload.Elem()
	}
	if versioned, ok := reflect.TypeAssert[Versioned](reflect.New(payload)); ok {
		q.version = versioned.PayloadVersion()
		q.migrator, _ = versioned.(Migrator)
	}
	store.mu.Lock()
	defer store.mu.Unlock()
	store.versions[name] = q.version
	return q
}

// Enqueue stores the messages, all or none, and returns their entries once they
// are on disk. A message that repeats its key's latest entry adds nothing, and
// gets that entry.
func (q *Queue[T]) Enqueue(ctx context.Context, messages ...Message[T]) ([]Entry[T], error) {
	rows, now := make([]row, len(messages)), q.store.now()
	for i, message := range messages {
		rows[i].Created = now
		if err := q.fill(&rows[i], message, now); err != nil {
			return nil, err
		}
	}
	if err := q.store.submit(ctx, rows); err != nil {
		return nil, err
	}
	q.nudge()
	entries := make([]Entry[T], len(rows))
	for i, r := range rows {
		entries[i] = entryOf[T](r)
		entries[i].Payload, entries[i].Readable = messages[i].Payload, true
	}
	return entries, nil
}

func (q *Queue[T]) fill(r *row, message Message[T], now time.Time) error {
	payload, err := json.Marshal(message.Payload)
	if err != nil {
		return fmt.Errorf("outbox: %w", err)
	}
	if len(payload) > MaxPayload {
		return fmt.Errorf("outbox: a payload of %d bytes is over the limit of %d; queue a reference to it instead", len(payload), MaxPayload)
	}
	r.Queue, r.Key, r.Group, r.At = q.name, message.Key, message.Group, message.At.UTC().Truncate(time.Microsecond)
	r.Version, r.Payload, r.Updated = q.version, jsondoc.Overlay(r.Payload, payload), now
	r.State, r.Reason, r.Detail, r.Due = Queued, "", "", time.Time{}
	if wait := message.Wait; wait.state == Held {
		r.State, r.Reason, r.Detail, r.Due = Held, wait.reason, wait.detail, now.Add(min(wait.recheck, maxRecheck))
	}
	return nil
}

func (q *Queue[T]) nudge() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// Amend rewrites a pending entry, which keeps its place among submissions and
// competes under message's key. Stored fields that T does not encode survive.
// Do not amend an entry that a handler may be sending.
func (q *Queue[T]) Amend(ctx context.Context, id int64, message Message[T]) error {
	return q.change(ctx, []int64{id}, func(c *sqlite.Conn, r *row) error {
		if !r.State.Pending() || r.Version != q.version || message.Key == "" {
			return fmt.Errorf("%w: only a pending entry of the current version can be amended, and it needs a key", ErrFinal)
		}
		if err := q.fill(r, message, r.Updated); err != nil {
			return err
		}
		if err := r.update(c); err != nil {
			return err
		}
		return rerank(c, r, q.version, r.Updated)
	})
}

// Requeue makes entries due now, all or none. It refuses one that was
// delivered, or whose key has a newer entry.
func (q *Queue[T]) Requeue(ctx context.Context, ids ...int64) error {
	return q.change(ctx, ids, func(c *sqlite.Conn, r *row) error {
		r.State, r.Reason, r.Detail, r.Due = Queued, "", "", time.Time{}
		if err := r.update(c); err != nil {
			return err
		}
		if head, err := headOf(c, r); err != nil {
			return err
		} else if head.id != r.id {
			return fmt.Errorf("%w: entry %d is newer, and an older one is never sent after it", ErrFinal, head.id)
		}
		return supersedeAllBut(c, r, r.id, q.version, r.Updated)
	})
}

// Drop gives up on undelivered entries, all or none.
func (q *Queue[T]) Drop(ctx context.Context, ids ...int64) error {
	return q.change(ctx, ids, func(c *sqlite.Conn, r *row) error {
		r.State = Dropped
		return r.update(c)
	})
}

func (q *Queue[T]) change(ctx context.Context, ids []int64, apply func(*sqlite.Conn, *row) error) error {
	defer q.nudge()
	return q.store.db.Write(ctx, func(c *sqlite.Conn) error {
		for _, id := range ids {
			r, err := findRow(c, "WHERE id = ? AND queue = ? AND state != 'dropped'", id, q.name)
			switch r.Updated = q.store.now(); {
			case err != nil:
			case r.id == 0:
				err = ErrNoEntry
			case r.State == Delivered:
				err = fmt.Errorf("%w: it was delivered", ErrFinal)
			case r.Version > q.version:
				err = fmt.Errorf("%w: it %s", ErrFinal, needsNewer)
			default:
				err = apply(c, &r)
			}
			if err != nil {
				return fmt.Errorf("entry %d: %w", id, err)
			}
		}
		return nil
	})
}

// Purge deletes the entries that were delivered before cutoff, and returns how
// many. Their keys then have no past: an older message would be sent.
func (q *Queue[T]) Purge(ctx context.Context, cutoff time.Time) (purged int, err error) {
	err = q.store.db.Write(ctx, func(c *sqlite.Conn) (err error) {
		purged, err = c.Changed("DELETE FROM entries WHERE queue = ? AND state = 'delivered' AND updated < ? AND coalesce(version, 0) <= ?",
			q.name, sqlite.Micros(cutoff), q.version)
		return err
	})
	return purged, err
}
