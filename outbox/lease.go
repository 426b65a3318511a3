package outbox

import (
	"context"
	"errors"
	"net/url"
	"os"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// leaseWait is how long a flush waits for another, and so how long one may be still before it counts as stalled.
const leaseWait = time.Minute

// ErrBusy says that another sender kept the queue's lease for a whole minute.
var ErrBusy = errors.New("another sender is still flushing this queue; try again when it has finished")

// Sender is the process that holds a queue's lease. Its fields are zero until it has claimed an entry.
type Sender struct {
	PID   int       `json:"pid,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// ActiveAt is when it last claimed entries to send.
	ActiveAt time.Time `json:"activeAt,omitzero"`
	// Stalled says that this was over a minute ago, as when the process is
	// suspended. Nothing is sent until it goes on or ends.
	Stalled bool `json:"stalled"`
}

func (q *Queue[T]) leasePath() string {
	return q.store.db.Path() + "." + url.QueryEscape(q.name) + ".lease"
}

func (q *Queue[T]) takeLease(ctx context.Context) (release func(), err error) {
	waiting, cancel := context.WithTimeoutCause(ctx, leaseWait, ErrBusy)
	defer cancel()
	release, err = disk.Lock(waiting, q.leasePath())
	if err != nil && waiting.Err() != nil {
		return nil, context.Cause(waiting)
	}
	return release, err
}

// readSender returns nil if the lease is free.
func (q *Queue[T]) readSender(c *sqlite.Conn) (*Sender, error) {
	if !disk.Locked(q.leasePath()) {
		return nil, nil
	}
	sender := &Sender{}
	found, err := sqlite.Found(c.Row("SELECT pid, since, active FROM senders WHERE queue = ?", q.name).
		Scan(&sender.PID, sqlite.Time(&sender.Since), sqlite.Time(&sender.ActiveAt)))
	if err != nil {
		return nil, err
	}
	sender.Stalled = found && clock.Elapsed(q.store.now(), sender.ActiveAt, leaseWait)
	return sender, nil
}

// hasClaim reports whether a sender is at work on the queue, or was killed at it.
func hasClaim(c *sqlite.Conn, queue string) (bool, error) {
	return exists(c, "SELECT 1 FROM senders WHERE queue = ?", queue)
}

// storeClaim records which rows are about to be sent, in case the sender is killed.
func (w writer) storeClaim(queue string, since time.Time, rows []*row) error {
	ids := make([]int64, len(rows))
	for i, r := range rows {
		ids[i] = r.ID
	}
	return w.Exec("INSERT OR REPLACE INTO senders (queue, pid, since, active, claimed) VALUES (?, ?, ?, ?, ?)",
		queue, os.Getpid(), sqlite.Micros(since), sqlite.Micros(w.now), jsonArray(ids))
}

func (w writer) deleteClaim(queue string) error {
	return w.Exec("DELETE FROM senders WHERE queue = ?", queue)
}

// doubtAbandonedClaim is for a sender who has just taken the lease. A claim that
// it finds is that of a sender who died, and may have sent any of those entries.
func (w writer) doubtAbandonedClaim(queue string) error {
	ids, err := sqlite.All(w.Conn, scanValue[int64],
		"SELECT value FROM senders, json_each(claimed) WHERE queue = ?", queue)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := w.doubt(id); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) doubt(id int64) error {
	r, err := findRow(w.Conn, "WHERE id = ?", id)
	if err != nil || r == nil {
		return err
	}
	r.noteMayLand(w.now)
	if err := w.saveState(r); err != nil {
		return err
	}
	return w.scheduleResend(r)
}
