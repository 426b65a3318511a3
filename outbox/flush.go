package outbox

import (
	"context"
	"errors"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

const (
	// DefaultPoll is how often [Queue.Run] looks for other processes' entries.
	DefaultPoll = 10 * time.Second
	// minWait keeps a loop over [Queue.Wait] from spinning.
	minWait = 100 * time.Millisecond
)

// Handler tries to deliver one entry. It should bound its own time. The entry
// may be one that was delivered, and is to be sent once more.
type Handler[T any] func(context.Context, Entry[T]) Outcome

// Flush tries each entry that is due, once, and returns how many it delivered
// for the first time. A failed attempt is not an error: it is recorded on the entry.
func (q *Queue[T]) Flush(ctx context.Context, handle Handler[T]) (delivered int, err error) {
	return q.flush(ctx, &pass[T]{queue: q, handle: handle})
}

// FlushAll is [Queue.Flush] without regard to due times or holds, for when a
// person asks. An outage or a hold that it meets still ends it early.
func (q *Queue[T]) FlushAll(ctx context.Context, handle Handler[T]) (delivered int, err error) {
	return q.flush(ctx, &pass[T]{queue: q, handle: handle, ignoreWaits: true})
}

func (q *Queue[T]) flush(ctx context.Context, p *pass[T]) (delivered int, err error) {
	if err := q.checkCall(ctx); err != nil {
		return 0, err
	}
	if p.handle == nil {
		return 0, fail.Usage("outbox: a flush needs a handler")
	}
	// An idle flush only reads, so polling costs no write and waits for no writer.
	hasWork, err := p.hasWork(ctx)
	if err != nil || !hasWork {
		return 0, err
	}
	release, err := q.takeLease(ctx)
	if err != nil {
		return 0, err
	}
	defer release()

	err = p.run(ctx)
	return p.delivered, err
}

// Run flushes whenever there is work, until ctx ends or the store fails.
func (q *Queue[T]) Run(ctx context.Context, handle Handler[T]) error {
	for {
		if _, err := q.Flush(ctx, handle); err != nil && !errors.Is(err, ErrBusy) {
			return err
		}
		if err := q.Wait(ctx, DefaultPoll); err != nil {
			return err
		}
	}
}

// Wait returns when something has come due since the last flush began, or was
// submitted through q, or after limit.
func (q *Queue[T]) Wait(ctx context.Context, limit time.Duration) error {
	if err := q.checkCall(ctx); err != nil {
		return err
	}
	next, err := q.nextDue(ctx)
	if err != nil {
		return err
	}
	if !next.IsZero() {
		untilNext := max(next.Sub(q.store.now()), minWait)
		limit = min(limit, untilNext)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-q.wake:
		return nil
	case <-time.After(limit):
		return nil
	}
}

// nextDue returns the first time after the last flush began at which a flush may have work, or zero.
func (q *Queue[T]) nextDue(ctx context.Context) (next time.Time, err error) {
	// While the whole queue is held, no entry's or group's own time matters.
	const query = `
		WITH ends AS (SELECT scope, until FROM holds WHERE queue = ?1 AND until > ?2 AND updated <= ?3)
		SELECT coalesce(
			(SELECT max(until) FROM ends WHERE scope != 'group'),
			(SELECT min(due) FROM (
				SELECT min(due) AS due FROM entries INDEXED BY scheduled WHERE queue = ?1 AND due > ?2 AND due > 0
				UNION ALL SELECT min(until) FROM ends)))`
	horizon := sqlite.Micros(clock.Horizon(q.store.now()))
	err = q.store.db.Read(ctx, func(c *sqlite.Conn) error {
		return c.Row(query, q.name, q.lastFlush.Load(), horizon).Scan(sqlite.Time(&next))
	})
	return next, err
}
