package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

const (
	// Outcomes are committed every batchSize entries or batchTime, whichever is
	// first. That bounds what a crash makes us send again.
	batchSize = 256
	batchTime = 100 * time.Millisecond

	leaseWait = time.Minute
	// DefaultPoll is how often [Queue.Run] looks for other processes' entries.
	DefaultPoll = 10 * time.Second
)

// ErrBusy says that another sender kept the queue's lease for a whole minute.
var ErrBusy = errors.New("another sender is still flushing this queue; try again when it has finished")

// Handler tries to deliver one entry. It should bound its own time.
type Handler[T any] func(context.Context, Entry[T]) Outcome

// Flush tries each entry that is due, once, and returns how many it delivered.
// A failed attempt is not an error: it is recorded on the entry.
func (q *Queue[T]) Flush(ctx context.Context, handle Handler[T]) (delivered int, err error) {
	return q.flush(ctx, handle, false)
}

// FlushAll is [Queue.Flush] without regard to backoff or holds, for when a
// person asks. An outage or a hold that it meets still ends it early.
func (q *Queue[T]) FlushAll(ctx context.Context, handle Handler[T]) (delivered int, err error) {
	return q.flush(ctx, handle, true)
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
	var next time.Time
	if err := q.store.db.Read(ctx, func(c *sqlite.Conn) error {
		// While the whole queue is stopped, no entry's own time matters.
		return c.Row(`SELECT coalesce((SELECT max(until) FROM holds WHERE queue = ?1 AND scope != 'group' AND until > ?2), min(due)) FROM (
			SELECT min(due) AS due FROM entries INDEXED BY pending WHERE queue = ?1 AND `+isPending+` AND due > ?2
			UNION ALL SELECT min(until) FROM holds WHERE queue = ?1 AND until > ?2)`, q.name, q.lastFlush.Load()).Scan(sqlite.Time(&next))
	}); err != nil {
		return err
	}
	if !next.IsZero() {
		limit = min(limit, max(next.Sub(q.store.now()), batchTime))
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-q.wake:
	case <-time.After(limit):
	}
	return nil
}

// pass is one flush.
type pass[T any] struct {
	*Queue[T]
	handle Handler[T]
	dueBy  int64

	after         row             // the cursor
	stoppedGroups []string        // never nil, as it is sent to SQLite as a JSON array
	triedKeys     map[string]bool // of those not delivered, which may come round again
	outages       int             // passes in a row that ended in failure
	failures      int             // attempts in a row
	lastFailure   Outcome
	delivered     int
	over          bool
}

type attempt struct {
	row
	Outcome
}

func (q *Queue[T]) flush(ctx context.Context, handle Handler[T], all bool) (int, error) {
	waiting, cancel := context.WithTimeoutCause(ctx, leaseWait, ErrBusy)
	defer cancel()
	unlock, err := disk.Lock(waiting, q.store.db.Path()+"."+url.QueryEscape(q.name)+".lease")
	if err != nil {
		if waiting.Err() != nil {
			err = context.Cause(waiting)
		}
		return 0, err
	}
	defer unlock()

	p := &pass[T]{Queue: q, handle: handle, stoppedGroups: []string{}, triedKeys: map[string]bool{}}
	for err = p.begin(ctx, all); err == nil && !p.over; {
		err = p.batch(ctx)
	}
	if err != nil || p.failures == 0 {
		return p.delivered, err
	}
	outage := Hold(Outage, ReasonRetrying, p.lastFailure.detail, backoff(p.outages+1))
	return p.delivered, q.store.db.Write(ctx, func(c *sqlite.Conn) error { return stop(c, q.name, "", outage, q.store.now()) })
}

func (p *pass[T]) begin(ctx context.Context, all bool) error {
	now := p.store.now()
	p.lastFlush.Store(sqlite.Micros(now))
	if p.dueBy = sqlite.Micros(now); all {
		p.dueBy = math.MaxInt64
	}
	return p.store.db.Read(ctx, func(c *sqlite.Conn) error {
		holds, err := readHolds(c, p.name)
		if p.outages = holds.find(Outage, "").repeats; err != nil || all {
			return err
		}
		for _, hold := range holds {
			switch {
			case !hold.binds(now):
			case hold.Scope == ThisGroup:
				p.stoppedGroups = append(p.stoppedGroups, hold.Group)
			case hold.Scope == Everything:
				p.over = true
			default: // a new entry earns a probe, as the outage may be one bad entry
				newer, err := findRow(c, "NOT INDEXED WHERE id > ? AND queue = ? AND state = 'queued' LIMIT 1", hold.lastID, p.name)
				if p.over = p.over || newer.id == 0; err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// next returns the entries after the cursor: the untried first, then by due
// time, so that an entry which always fails is not always the probe.
func (p *pass[T]) next(ctx context.Context) (rows []row, err error) {
	const (
		// rivals is NULL if the key has no other entry, and else the highest version that is pending.
		rivals = `(SELECT max(iif(` + isPending + `, coalesce(version, 0), 0)) FROM entries INDEXED BY by_key
			WHERE queue = ?1 AND key = e.key AND stamp != e.stamp)`
		eligible = "SELECT " + rowColumns + ", " + rivals + " AS rivals FROM entries AS e INDEXED BY pending WHERE queue = ?1 AND " + isPending + `
			AND (due <= ?4 OR due > ?5) AND grp NOT IN (SELECT value FROM json_each(?6)) AND coalesce(version, 0) <= ?7`
	)
	groups, _ := json.Marshal(p.stoppedGroups)
	err = p.store.db.Read(ctx, func(c *sqlite.Conn) (err error) {
		// Two seeks, since SQLite cannot seek to (due, id) > (?, ?) when id is the rowid.
		for _, position := range []string{" AND due = ?2 AND id > ?3 ORDER BY id", " AND due > ?2 ORDER BY due, id"} {
			if len(rows) == 0 && err == nil {
				rows, err = sqlite.All(c, scanContender, eligible+position+" LIMIT ?8", p.name, sqlite.Micros(p.after.Due), p.after.id,
					p.dueBy, sqlite.Micros(p.store.now().Add(maxRecheck)), string(groups), p.version, batchSize)
			}
		}
		return err
	})
	return rows, err
}

func (p *pass[T]) batch(ctx context.Context) error {
	rows, err := p.next(ctx)
	if p.over = len(rows) == 0; err != nil || p.over {
		return err
	}
	entries, err := p.load(ctx, rows)
	if err != nil {
		return err
	}
	var (
		attempts []attempt
		failure  error
	)
	start := time.Now()
	for i, entry := range entries {
		if p.after = rows[i]; p.triedKeys[entry.Key] || slices.Contains(p.stoppedGroups, entry.Group) {
			continue
		}
		if mayGo, err := p.leads(ctx, &rows[i]); err != nil {
			failure = err
			break
		} else if !mayGo {
			continue
		}
		outcome := p.try(ctx, entry)
		if ctx.Err() != nil && outcome.isRetry() {
			break // we gave up, not the server
		}
		attempts = append(attempts, attempt{rows[i], outcome})
		if p.note(entry, outcome); p.over || ctx.Err() != nil || time.Since(start) > batchTime {
			break
		}
	}
	// What was sent is recorded even if the caller has gone.
	return errors.Join(p.store.db.Write(context.WithoutCancel(ctx), func(c *sqlite.Conn) error { return p.settle(c, attempts) }), cmp.Or(failure, ctx.Err()))
}

// leads reports whether r may be sent. A key can have several entries pending
// if an older binary had to leave one of them alone.
func (p *pass[T]) leads(ctx context.Context, r *row) (leads bool, err error) {
	if !r.rivals.Valid || r.rivals.V > p.version {
		return !r.rivals.Valid, nil
	}
	err = p.store.db.Write(ctx, func(c *sqlite.Conn) error {
		head, err := headOf(c, r)
		if leads = head.id == r.id; err != nil {
			return err
		}
		return supersedeAllBut(c, r, head.id, p.version, p.store.now())
	})
	return leads, err
}

func (p *pass[T]) try(ctx context.Context, entry Entry[T]) (outcome Outcome) {
	if !entry.Readable {
		return Hold(ThisEntry, entry.Reason, entry.Detail, maxRecheck)
	}
	defer func() {
		if cause := recover(); cause != nil {
			outcome = Hold(ThisEntry, ReasonPanic, fmt.Sprint("the handler panicked: ", cause), time.Hour)
		}
	}()
	return p.handle(ctx, entry)
}

// note decides how the pass goes on.
func (p *pass[T]) note(entry Entry[T], outcome Outcome) {
	switch {
	case outcome.state == Delivered:
		p.delivered++
		p.failures, p.outages = 0, 0
		return
	case outcome.state == Rejected:
		p.failures, p.outages = 0, 0
	case outcome.isRetry():
		// One failure may be the entry's own; a second, or one in an outage, is the server's.
		p.failures, p.lastFailure = p.failures+1, outcome
		p.over = p.failures > 1 || p.outages > 0
	case outcome.scope == ThisGroup:
		p.stoppedGroups = append(p.stoppedGroups, entry.Group)
	case outcome.scope == Everything:
		p.over = true
	}
	p.triedKeys[entry.Key] = true
}
