package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// Errors of [Queue.Requeue], [Queue.Drop] and [Queue.Amend], for [errors.Is].
var (
	ErrNoEntry = fail.New(miniwatch.NotFound, "no such entry")
	ErrFinal   = errors.New("cannot be changed")
)

// Amend rewrites a pending entry, which keeps its place among submissions and
// competes under message's key. Stored fields that T does not encode survive.
// Do not amend an entry that a handler may be sending.
func (q *Queue[T]) Amend(ctx context.Context, id int64, message Message[T]) error {
	return q.edit(ctx, []int64{id}, func(w writer, r *row) error {
		if !r.State.Pending() || r.Version != q.version {
			return fmt.Errorf("%w: only a pending entry of the current version can be amended", ErrFinal)
		}
		if message.Key == "" {
			return fmt.Errorf("%w: an amended entry needs a key", ErrFinal)
		}
		before := *r
		if err := q.setMessage(r, message, w.now); err != nil {
			return err
		}
		if err := w.saveMessage(r); err != nil {
			return err
		}
		if err := w.scheduleResend(&before); err != nil {
			return err
		}
		return q.ranker(w).rankMoved(r)
	})
}

// Requeue makes entries due now, all or none. It refuses one that was
// delivered, or whose key has a newer entry.
func (q *Queue[T]) Requeue(ctx context.Context, ids ...int64) error {
	return q.edit(ctx, ids, func(w writer, r *row) error {
		r.setState(Queued)
		if err := w.saveState(r); err != nil {
			return err
		}
		if err := q.ranker(w).rank(r); err != nil {
			return err
		}
		if r.State == Queued {
			return nil
		}
		winner, err := w.winnerOf(r)
		if err != nil {
			return err
		}
		return fmt.Errorf("%w: entry %d is newer, and an older one is never sent after it", ErrFinal, winner.ID)
	})
}

// Drop gives up on undelivered entries, all or none. If one of them may have
// reached the server, the delivered entry before it is sent again.
func (q *Queue[T]) Drop(ctx context.Context, ids ...int64) error {
	return q.edit(ctx, ids, func(w writer, r *row) error {
		r.State = Dropped
		r.Due = time.Time{}
		if err := w.saveState(r); err != nil {
			return err
		}
		return w.scheduleResend(r)
	})
}

// edit applies a change to undelivered entries, all or none.
func (q *Queue[T]) edit(ctx context.Context, ids []int64, change func(writer, *row) error) error {
	if err := q.checkCall(ctx); err != nil {
		return err
	}
	defer q.nudge()
	return q.store.write(ctx, func(w writer) error {
		for _, id := range ids {
			if err := q.editOne(w, id, change); err != nil {
				return fmt.Errorf("entry %d: %w", id, err)
			}
		}
		return nil
	})
}

func (q *Queue[T]) editOne(w writer, id int64, change func(writer, *row) error) error {
	r, err := findRow(w.Conn, "WHERE id = ? AND queue = ? AND state != 'dropped'", id, q.name)
	switch {
	case err != nil:
		return err
	case r == nil:
		return ErrNoEntry
	case r.State == Delivered:
		return fmt.Errorf("%w: it was delivered", ErrFinal)
	case r.Version > q.version:
		return fmt.Errorf("%w: it %s", ErrFinal, needsNewer)
	default:
		return change(w, r)
	}
}

// Purge deletes the entries that were delivered before cutoff, and returns how
// many. Their keys then have no past: an older message would be sent. It keeps
// an entry that is to be sent again, or whose earlier attempt may still land.
func (q *Queue[T]) Purge(ctx context.Context, cutoff time.Time) (purged int, err error) {
	if err := q.checkCall(ctx); err != nil {
		return 0, err
	}
	err = q.store.write(ctx, func(w writer) (err error) {
		purged, err = w.Changed(`DELETE FROM entries WHERE queue = ? AND state = 'delivered' AND updated < ?
			AND due = 0 AND doubt <= ? AND coalesce(version, 0) <= ?`,
			q.name, sqlite.Micros(cutoff), sqlite.Micros(w.now), q.version)
		if err != nil || purged == 0 {
			return err
		}
		return w.noteAllChanged(q.name)
	})
	if err != nil {
		return 0, err
	}
	return purged, nil
}
