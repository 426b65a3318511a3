package archive

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/gate"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
)

// storedGate keeps the pace and the holds in the archive, so that they bind every process.
type storedGate struct{ archive *Archive }

func (g storedGate) Turn(ctx context.Context, pace time.Duration) (wait time.Duration, err error) {
	var joined bool
	err = g.updateQueue(ctx, func(q *gate.Queue, now time.Time) { wait, joined = q.Join(now, pace) })
	if err == nil && !joined {
		return 0, gate.ErrFull
	}
	return wait, err
}

// updateQueue uses the system's clock, since the client's may be stopped.
func (g storedGate) updateQueue(ctx context.Context, update func(q *gate.Queue, now time.Time)) error {
	return g.archive.db.Write(ctx, func(c *sqlite.Conn) error {
		var q gate.Queue
		if err := c.Row("SELECT level, at FROM pace").Scan(&q.Level, sqlite.Time(&q.At)); err != nil {
			return err
		}
		update(&q, time.Now())
		return c.Exec("UPDATE pace SET level = ?, at = ?", q.Level, sqlite.Micros(q.At))
	})
}

func (g storedGate) Current(ctx context.Context, contact string, now time.Time) (*gate.Hold, error) {
	hold, err := g.archive.firstHold(ctx, now, func(h gate.Hold) bool { return h.Binds(contact) })
	if err != nil || hold == nil {
		return nil, err
	}
	if hold.Kind == scraper.Refused {
		g.archive.noteDrift() // it may be another process's, which our canary has not heard of
		hold.Detail += "; " + endOfRefusal(*hold)
	}
	return hold, nil
}

func (g storedGate) Place(ctx context.Context, hold gate.Hold) error {
	if err := g.archive.placeHold(ctx, siteKey(hold), hold); err != nil {
		return err
	}
	if hold.Kind == scraper.Refused {
		g.archive.noteDrift()
	}
	return nil
}

func (g storedGate) Lift(ctx context.Context, sent time.Time) error {
	return g.archive.liftHolds(ctx, sent)
}

// refreshGate lets a request through after a 403.
type refreshGate struct{ storedGate }

func (g refreshGate) Current(ctx context.Context, _ string, now time.Time) (*gate.Hold, error) {
	return g.archive.firstHold(ctx, now, func(h gate.Hold) bool { return h.Kind != scraper.Refused })
}

// canaryGate keeps our own troubles out of the canary's view of the site. Its
// requests go to the front of the queue, and are made even if the archive fails.
type canaryGate struct{ refreshGate }

func (g canaryGate) Turn(ctx context.Context, pace time.Duration) (wait time.Duration, err error) {
	err = g.updateQueue(ctx, func(q *gate.Queue, now time.Time) { wait = q.JoinFirst(now, pace) })
	if err != nil {
		return pace, nil
	}
	return wait, nil
}

func (g canaryGate) Current(ctx context.Context, contact string, now time.Time) (*gate.Hold, error) {
	hold, _ := g.refreshGate.Current(ctx, contact, now)
	return hold, nil
}

// Place signals no drift, since the canary is looking already.
func (g canaryGate) Place(ctx context.Context, hold gate.Hold) error {
	_ = g.archive.placeHold(ctx, siteKey(hold), hold)
	return nil
}

func (g canaryGate) Lift(ctx context.Context, sent time.Time) error {
	_ = g.archive.liftHolds(ctx, sent)
	return nil
}
