package outbox

import (
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// settle records outcomes. An entry may have been superseded, dropped or
// amended since it was read: then only a delivery overrules that.
func (q *Queue[T]) settle(c *sqlite.Conn, attempts []attempt) error {
	now := q.store.now()
	cleared := map[string]bool{}
	for _, a := range attempts {
		if (a.state == Delivered || a.state == Rejected) && !cleared[a.Group] {
			cleared[a.Group] = true
			if err := c.Exec("DELETE FROM holds WHERE queue = ? AND (scope != 'group' OR grp = ?)", q.name, a.Group); err != nil {
				return err
			}
		}
		if err := q.record(c, a, now); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue[T]) record(c *sqlite.Conn, a attempt, now time.Time) error {
	o := a.Outcome
	var due time.Time
	switch {
	case o.state == Delivered:
		return c.Exec("UPDATE entries SET state = 'delivered', reason = '', detail = '', attempts = attempts + 1, updated = ? WHERE id = ?", sqlite.Micros(now), a.id)
	case o.holdsMany():
		if err := stop(c, q.name, a.Group, o, now); err != nil {
			return err
		}
		// Waiting costs no attempt, and the entry goes as soon as the hold is lifted.
		return c.Exec("UPDATE entries SET state = 'queued', reason = '', detail = '', due = 0 WHERE id = ? AND "+isPending, a.id)
	case o.isRetry():
		o.state, o.reason, due = Queued, ReasonRetrying, now.Add(backoff(a.Attempts+1))
	case o.state == Held:
		due = now.Add(min(o.recheck, maxRecheck))
	}
	if err := c.Exec("UPDATE entries SET attempts = attempts + 1 WHERE id = ?", a.id); err != nil {
		return err
	}
	return c.Exec("UPDATE entries SET state = ?, reason = ?, detail = ?, due = ?, updated = ? WHERE id = ? AND key = ? AND "+isPending,
		string(o.state), o.reason, o.detail, sqlite.Micros(due), sqlite.Micros(now), a.id, a.Key)
}
