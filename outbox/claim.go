package outbox

import (
	"math"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// cursor is a place in the order of sending: the untried by ID, and then the
// others by due time, so that an entry which always fails is not always the probe.
type cursor struct {
	due int64
	id  int64
}

func cursorAt(r *row) cursor { return cursor{due: max(sqlite.Micros(r.Due), 0), id: r.ID} }

// claimOrFinish claims up to limit entries. If there are none to send, it ends the pass.
func (p *pass[T]) claimOrFinish(w writer, limit int) ([]*row, error) {
	batch, err := p.nextBatch(w, limit)
	if err != nil {
		return nil, err
	}
	if len(batch) > 0 {
		return batch, w.storeClaim(p.queue.name, p.began, batch)
	}

	if p.failures > 0 {
		wait := max(retryPolicy.Wait(p.outages+1), p.lastFailure.wait)
		if err := w.placeOutage(p.queue.name, p.lastFailure, wait); err != nil {
			return nil, err
		}
	}
	return nil, w.deleteClaim(p.queue.name)
}

// nextBatch returns the next entries that are due and may be sent.
func (p *pass[T]) nextBatch(w writer, limit int) ([]*row, error) {
	for !p.done {
		rows, err := p.readDue(w.Conn, limit)
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		var batch []*row
		for _, r := range rows {
			mayGo, err := p.mayGo(w, r)
			if err != nil {
				return nil, err
			}
			if mayGo {
				batch = append(batch, r)
			}
		}
		if len(batch) > 0 {
			return batch, nil
		}
		p.cursor = cursorAt(rows[len(rows)-1])
	}
	return nil, nil
}

const (
	isSendable = `queue = ?1 AND coalesce(version, 0) <= ?2 AND grp NOT IN (SELECT value FROM json_each(?3))`
	// A wait that was set under a fast clock keeps nothing waiting.
	isDue = "(due <= ?7 OR updated > ?8 OR due > ?9)"

	selectUntried = selectRows + "INDEXED BY pending WHERE " + isSendable + " AND " + isPending +
		" AND due <= 0 AND id > ?5 ORDER BY id LIMIT ?4"
	// These are two queries, since SQLite cannot seek to (due, id) > (?, ?) when id is the rowid.
	selectDueWith = selectRows + "INDEXED BY scheduled WHERE " + isSendable + " AND " + isDue +
		" AND due = ?6 AND due > 0 AND id > ?5 ORDER BY id LIMIT ?4"
	selectDueAfter = selectRows + "INDEXED BY scheduled WHERE " + isSendable + " AND " + isDue +
		" AND due > ?6 AND due > 0 ORDER BY due, id LIMIT ?4"
)

// readDue returns up to limit entries that are due, from after the cursor.
func (p *pass[T]) readDue(c *sqlite.Conn, limit int) ([]*row, error) {
	dueBy := sqlite.Micros(p.began)
	if p.ignoreWaits {
		dueBy = math.MaxInt64
	}
	horizon := clock.Horizon(p.queue.store.now())
	args := []any{
		p.queue.name, p.queue.version, jsonArray(p.heldGroups), limit, p.cursor.id, p.cursor.due,
		dueBy, sqlite.Micros(horizon), sqlite.Micros(horizon.Add(maxRecheck)),
	}

	first := selectDueWith
	if p.cursor.due == 0 {
		first = selectUntried
	}
	found, err := readPage(c, first, args...)
	if err != nil || len(found.rows) > 0 {
		return found.rows, err
	}
	found, err = readPage(c, selectDueAfter, args...)
	return found.rows, err
}

// mayGo reports whether r is the entry of its key to send. If it never will be, mayGo retires it.
// A key can have several entries to send if an older program had to leave one of them alone.
func (p *pass[T]) mayGo(w writer, r *row) (bool, error) {
	if p.tried[r.ID] {
		return false, nil
	}
	hasOthers, err := exists(w.Conn, "SELECT 1 FROM entries "+ofKey+"AND id != ?", r.Queue, r.Key, r.ID)
	if err != nil || !hasOthers {
		return true, err
	}
	blocked, err := p.hasNewerVersion(w, r)
	if err != nil || blocked {
		return false, err
	}

	bestOf := w.winnerOf
	if r.awaitsResend() {
		bestOf = w.latestOf
	}
	best, err := bestOf(r)
	if err != nil {
		return false, err
	}
	if best != nil && best.ID == r.ID {
		return true, nil
	}
	// Retiring changes the due time, and the cursor still needs r's.
	loser := *r
	return false, p.queue.ranker(w).retire(&loser)
}

// hasNewerVersion reports whether r's key has a pending entry that this program cannot read.
func (p *pass[T]) hasNewerVersion(w writer, r *row) (bool, error) {
	// The counts spare reading a key's whole past, where the queue has no such entry at all.
	return exists(w.Conn, `SELECT 1 FROM entries INDEXED BY by_key
		WHERE EXISTS (SELECT 1 FROM counts WHERE queue = ?1 AND version > ?3 AND n > 0)
		AND queue = ?1 AND key = ?2 AND version > ?3 AND `+isPending, r.Queue, r.Key, p.queue.version)
}
