package outbox

import (
	"context"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// ActiveHold is a standing hold on a group or the whole queue, or an outage.
type ActiveHold struct {
	Scope  Scope     `json:"scope"`
	Group  string    `json:"group,omitempty"`
	Reason string    `json:"reason"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
	// Until is when the next probe is due.
	Until time.Time `json:"until"`

	updated time.Time
	repeats int
	lastID  int64
}

// binds reports whether the next probe is still to come, on a clock that has not jumped back.
func (s ActiveHold) binds(now time.Time) bool {
	return clock.Within(now, s.updated, s.Until)
}

type activeHolds []ActiveHold

func readHolds(c *sqlite.Conn, queue string) (activeHolds, error) {
	return sqlite.All(c, func(row sqlite.Row) (s ActiveHold, err error) {
		err = row.Scan((*string)(&s.Scope), &s.Group, &s.Reason, &s.Detail, sqlite.Time(&s.Since), sqlite.Time(&s.updated), sqlite.Time(&s.Until), &s.repeats, &s.lastID)
		return s, err
	}, "SELECT scope, grp, reason, detail, since, updated, until, repeats, last_id FROM holds WHERE queue = ?", queue)
}

// find returns the zero ActiveHold if there is none.
func (all activeHolds) find(scope Scope, group string) ActiveHold {
	if i := slices.IndexFunc(all, func(s ActiveHold) bool { return s.Scope == scope && s.Group == group }); i >= 0 {
		return all[i]
	}
	return ActiveHold{}
}

// over returns the hold that a group's entries are under.
func (all activeHolds) over(group string) (ActiveHold, bool) {
	s := all.find(Everything, "")
	if s.Scope == "" {
		s = all.find(ThisGroup, group)
	}
	return s, s.Scope != ""
}

func stop(c *sqlite.Conn, queue, group string, o Outcome, now time.Time) error {
	if o.scope != ThisGroup {
		group = ""
	}
	if o.scope == Everything { // the hold takes over from an outage, with its own probes
		if err := c.Exec("DELETE FROM holds WHERE queue = ? AND scope = 'outage'", queue); err != nil {
			return err
		}
	}
	return c.Exec(`INSERT INTO holds (queue, scope, grp, reason, detail, since, updated, until, repeats, last_id)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7, 1, (SELECT coalesce(max(id), 0) FROM entries))
		ON CONFLICT DO UPDATE SET since = iif(reason = ?4, since, ?6), reason = ?4, detail = ?5, updated = ?6, until = ?7,
			repeats = repeats + 1, last_id = excluded.last_id`,
		queue, string(o.scope), group, o.reason, o.detail, sqlite.Micros(now), sqlite.Micros(now.Add(o.recheck)))
}

// Hold records a [Hold] on group, or on everything, that was learnt outside a flush.
func (q *Queue[T]) Hold(ctx context.Context, group string, hold Outcome) error {
	if !hold.holdsMany() {
		return nil
	}
	return q.store.db.Write(ctx, func(c *sqlite.Conn) error { return stop(c, q.name, group, hold, q.store.now()) })
}

// Release lifts a stoppage whose condition is over. group is "" unless scope is [ThisGroup].
func (q *Queue[T]) Release(ctx context.Context, scope Scope, group string) error {
	lifted := 0
	err := q.store.db.Write(ctx, func(c *sqlite.Conn) (err error) {
		lifted, err = c.Changed("DELETE FROM holds WHERE queue = ? AND scope = ? AND grp = ?", q.name, string(scope), group)
		return err
	})
	if lifted > 0 {
		q.nudge()
	}
	return err
}
