package outbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// batchTime is how long a sender goes on before it records its outcomes. With
// the size of a page, that bounds what a crash makes us send again.
const batchTime = 100 * time.Millisecond

// pass is one flush. It claims a batch of entries on disk and sends them, and
// then records their outcomes in the transaction that claims the next batch.
type pass[T any] struct {
	queue       *Queue[T]
	handle      Handler[T]
	ignoreWaits bool

	began      time.Time
	cursor     cursor
	heldGroups []string
	tried      map[int64]bool // entries that may be due again, and so come round again
	done       bool

	outages     int // flushes in a row that ended in failure
	failures    int // attempts in a row that failed
	lastFailure Outcome
	delivered   int
}

// attempt is one call of the handler.
type attempt struct {
	row     *row // as it was claimed
	began   time.Time
	outcome Outcome
	// cancelled marks a failure that came of the caller's giving up, and so says nothing of the server.
	cancelled bool
}

// hasWork reports whether there is an entry to try, or another sender to wait for or clear up after.
func (p *pass[T]) hasWork(ctx context.Context) (hasWork bool, err error) {
	err = p.queue.store.db.Snapshot(ctx, func(c *sqlite.Conn) error {
		if err := p.begin(c); err != nil {
			return err
		}
		hasWork, err = hasClaim(c, p.queue.name)
		if err != nil || hasWork || p.done {
			return err
		}
		rows, err := p.readDue(c, 1)
		hasWork = len(rows) > 0
		return err
	})
	return hasWork, err
}

// begin sets the pass at its start, under the holds that bind now.
func (p *pass[T]) begin(c *sqlite.Conn) error {
	holds, err := readHolds(c, p.queue.name)
	if err != nil {
		return err
	}
	outage, _ := holds.find(Outage, "")
	*p = pass[T]{
		queue:       p.queue,
		handle:      p.handle,
		ignoreWaits: p.ignoreWaits,
		began:       p.queue.store.now(),
		tried:       map[int64]bool{},
		outages:     outage.repeats,
	}
	p.queue.lastFlush.Store(sqlite.Micros(p.began))

	for _, hold := range holds {
		if p.ignoreWaits || !hold.Binds(p.began) {
			continue
		}
		if err := p.obey(c, hold); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass[T]) obey(c *sqlite.Conn, hold ActiveHold) error {
	if hold.Scope == ThisGroup {
		p.heldGroups = append(p.heldGroups, hold.Group)
		return nil
	}
	if hold.Scope == Everything || hold.Firm {
		p.done = true
		return nil
	}
	// A new entry earns a probe, as the outage may be one bad entry.
	hasNewEntry, err := exists(c, "SELECT 1 FROM entries NOT INDEXED WHERE id > ? AND queue = ? AND state = 'queued'",
		hold.lastID, p.queue.name)
	if !hasNewEntry {
		p.done = true
	}
	return err
}

// run is for the holder of the lease.
func (p *pass[T]) run(ctx context.Context) error {
	var batch []*row
	err := p.queue.store.write(ctx, func(w writer) (err error) {
		if err := w.doubtAbandonedClaim(p.queue.name); err != nil {
			return err
		}
		// The sender that we waited for may have placed or lifted holds.
		if err := p.begin(w.Conn); err != nil {
			return err
		}
		batch, err = p.claimOrFinish(w, 1)
		return err
	})
	if err != nil {
		return err
	}

	for len(batch) > 0 {
		attempts, sendErr := p.send(ctx, batch)
		if sendErr != nil {
			p.done = true
		}
		// What was sent is recorded even if the caller has gone.
		err := p.queue.store.write(context.WithoutCancel(ctx), func(w writer) (err error) {
			if err := p.settle(w, attempts); err != nil {
				return err
			}
			// A batch grows only while the server keeps up, so a kill puts little in doubt.
			batch, err = p.claimOrFinish(w, 2*max(len(attempts), 1))
			return err
		})
		if err != nil {
			return err
		}
		if sendErr != nil {
			return sendErr
		}
	}
	return nil
}

// send tries the entries of a batch until its time is up or the pass is done.
// It returns the attempts that it made, even with an error.
func (p *pass[T]) send(ctx context.Context, batch []*row) ([]attempt, error) {
	entries, err := p.queue.load(ctx, batch)
	if err != nil {
		return nil, err
	}
	var attempts []attempt
	start := time.Now()
	for i, r := range batch {
		if p.done || (i > 0 && time.Since(start) > batchTime) {
			break
		}
		p.cursor = cursorAt(r)
		if slices.Contains(p.heldGroups, r.Group) {
			continue
		}
		if err := p.queue.store.checkFile(ctx); err != nil {
			return attempts, err
		}
		a := attempt{row: r, began: p.queue.store.now()}
		a.outcome = p.try(ctx, entries[i])
		if ctx.Err() != nil && a.outcome.isRetry() && !a.outcome.isFirm() {
			a.cancelled = true
			return append(attempts, a), ctx.Err()
		}
		attempts = append(attempts, a)
		p.note(a)
	}
	return attempts, ctx.Err()
}

func (p *pass[T]) try(ctx context.Context, entry Entry[T]) (outcome Outcome) {
	if !entry.Readable {
		return Hold(ThisEntry, entry.Reason, entry.Detail, maxRecheck)
	}
	defer func() {
		if cause := recover(); cause != nil {
			outcome = Hold(ThisEntry, ReasonPanic, fmt.Sprint("the handler panicked: ", cause), time.Hour)
			outcome.mayLand = true
		}
	}()
	return p.handle(ctx, entry)
}

// note decides how the pass goes on after an attempt.
func (p *pass[T]) note(a attempt) {
	if a.outcome.state == Delivered && a.row.State != Delivered {
		p.delivered++
	}
	switch {
	case a.outcome.isFinal():
		p.failures = 0
		p.outages = 0
	case a.outcome.isRetry():
		p.failures++
		p.lastFailure = a.outcome
		// One failure may be the entry's own. A second, or one in an outage, is the server's.
		p.done = p.failures > 1 || p.outages > 0 || a.outcome.isFirm()
	case a.outcome.scope == ThisGroup:
		p.heldGroups = append(p.heldGroups, a.row.Group)
	case a.outcome.scope == Everything:
		p.done = true
	}
}
