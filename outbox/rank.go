package outbox

import (
	"slices"
	"strconv"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

const (
	ofKey     = "INDEXED BY by_key WHERE queue = ? AND key = ? "
	bestFirst = " ORDER BY at DESC, stamp DESC LIMIT 1"

	// bulk is about as many rows as SQLite's usual cache holds.
	bulk = 5000
)

func addAll(c *sqlite.Conn, batch []*submission) error {
	if slices.ContainsFunc(batch, func(s *submission) bool { return len(s.rows) > bulk }) {
		defer c.Widen()()
	}
	var stamp int64
	if err := c.Row("SELECT coalesce(max(stamp), 0) FROM entries").Scan(&stamp); err != nil {
		return err
	}
	for _, submission := range batch {
		for i := range submission.rows {
			stamp = sqlite.NextStamp(stamp)
			r := &submission.rows[i]
			if r.Stamp = stamp; r.Key == "" {
				r.Key = "#" + strconv.FormatInt(stamp, 10)
			}
			if err := add(c, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// add stores r, or replaces it with the stored entry that it repeats.
func add(c *sqlite.Conn, r *row) error {
	// Most keys are new, and this costs a third of reading a row.
	var known bool
	if err := c.Row("SELECT EXISTS (SELECT 1 FROM entries "+ofKey+")", r.Queue, r.Key).Scan(&known); err != nil {
		return err
	} else if !known {
		return r.insert(c)
	}
	head, err := headOf(c, r)
	if err != nil {
		return err
	}
	if twin, err := twinOf(c, r, head); err != nil || twin.id != 0 {
		*r = twin
		return err
	}
	if r.At.Before(head.At) {
		r.State, r.Reason, r.Detail = Superseded, "", ""
	}
	if err := r.insert(c); err != nil {
		return err
	}
	return rank(c, r, r.Version, r.Updated)
}

// headOf returns the winner among the entries of r's key.
func headOf(c *sqlite.Conn, r *row) (row, error) {
	return findRow(c, ofKey+"AND "+isRanked+bestFirst, r.Queue, r.Key)
}

// twinOf returns the entry that makes r needless, if there is one.
func twinOf(c *sqlite.Conn, r *row, head row) (row, error) {
	if r.At.Before(head.At) {
		return findRow(c, ofKey+"AND at = ? AND payload = ? AND state != 'dropped'"+bestFirst, r.Queue, r.Key, sqlite.Micros(r.At), []byte(r.Payload))
	}
	if !r.sameMessage(&head) {
		return row{}, nil
	}
	if head.State == Delivered {
		// An entry that was tried and then dropped may have overwritten it on the server.
		if later, err := findRow(c, ofKey+"AND stamp > ? AND attempts > 0 AND state != 'delivered' LIMIT 1", r.Queue, r.Key, head.Stamp); err != nil || later.id != 0 {
			return row{}, err
		}
	}
	return head, nil
}

// rank supersedes what is undelivered of r's key, but for its winner and for
// entries of a version above known.
func rank(c *sqlite.Conn, r *row, known int, now time.Time) error {
	head, err := headOf(c, r)
	if err != nil {
		return err
	}
	return supersedeAllBut(c, r, head.id, known, now)
}

// supersedeAllBut is rank for a caller that has the winner already.
func supersedeAllBut(c *sqlite.Conn, r *row, winner int64, known int, now time.Time) error {
	return c.Exec("UPDATE entries INDEXED BY by_key SET state = 'superseded', reason = '', detail = '', updated = ? "+
		"WHERE queue = ? AND key = ? AND id != ? AND ("+isPending+" OR state = 'rejected') AND coalesce(version, 0) <= ?",
		sqlite.Micros(now), r.Queue, r.Key, winner, known)
}

// rerank is rank for an entry that came from elsewhere, and so may repeat the
// delivered entry next to it.
func rerank(c *sqlite.Conn, r *row, known int, now time.Time) error {
	head, err := headOf(c, r)
	if err != nil {
		return err
	}
	if head.State.Pending() && head.Version <= known {
		previous, err := findRow(c, ofKey+"AND (at, stamp) < (?, ?)"+bestFirst, r.Queue, r.Key, sqlite.Micros(head.At), head.Stamp)
		if err != nil {
			return err
		}
		if previous.State == Delivered && head.sameMessage(&previous) {
			head.State, head.Reason, head.Detail, head.Updated = Superseded, "", "", now
			if err := head.update(c); err != nil {
				return err
			}
		}
	}
	return rank(c, r, known, now)
}
