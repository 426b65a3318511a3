package outbox

import (
	"context"
	"encoding/json"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// ActiveHold is a hold on a group or the whole queue, or an outage.
type ActiveHold struct {
	Scope  Scope     `json:"scope"`
	Group  string    `json:"group,omitempty"`
	Reason string    `json:"reason"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
	// Until is when the next probe is due.
	Until time.Time `json:"until"`
	// Firm marks an outage whose end the server named. See [Outcome.After].
	Firm bool `json:"firm,omitempty"`

	value   string
	renewed time.Time
	repeats int
	lastID  int64 // the newest entry when it was renewed
}

// Binds reports whether the next probe is still to come. A hold that was made
// under a fast clock does not bind.
func (h ActiveHold) Binds(now time.Time) bool {
	return clock.Within(now, h.renewed, h.Until)
}

// Value decodes what [Outcome.With] kept into what into points to, and reports whether it could.
func (h ActiveHold) Value(into any) bool {
	return json.Unmarshal([]byte(h.value), into) == nil
}

// Holds returns the queue's holds, even those that no entry is waiting under.
func (q *Queue[T]) Holds(ctx context.Context) ([]ActiveHold, error) {
	if err := q.checkCall(ctx); err != nil {
		return nil, err
	}
	var holds activeHolds
	err := q.store.db.Snapshot(ctx, func(c *sqlite.Conn) (err error) {
		holds, err = readHolds(c, q.name)
		return err
	})
	return holds, err
}

// Hold records what was learnt outside a flush: a [Hold] on group or on
// everything, or a [Retry] with [Outcome.After]. It ignores any other outcome.
func (q *Queue[T]) Hold(ctx context.Context, group string, hold Outcome) error {
	if err := q.checkCall(ctx); err != nil {
		return err
	}
	switch {
	case hold.holdsMany():
		return q.store.write(ctx, func(w writer) error { return w.placeHold(q.name, group, hold) })
	case hold.isFirm():
		return q.store.write(ctx, func(w writer) error { return w.placeOutage(q.name, hold, hold.wait) })
	default:
		return nil
	}
}

// Release lifts a hold whose condition is over. group is "" unless scope is [ThisGroup].
func (q *Queue[T]) Release(ctx context.Context, scope Scope, group string) error {
	if err := q.checkCall(ctx); err != nil {
		return err
	}
	lifted := 0
	err := q.store.write(ctx, func(w writer) (err error) {
		const lift = "DELETE FROM holds WHERE queue = ? AND scope = ? AND grp = ?"
		lifted, err = w.Changed(lift, q.name, string(scope), group)
		return err
	})
	if lifted > 0 {
		q.nudge()
	}
	return err
}

type activeHolds []ActiveHold

func readHolds(c *sqlite.Conn, queue string) (activeHolds, error) {
	return sqlite.All(c, scanHold, `SELECT scope, grp, reason, detail, since, until, firm,
		value, updated, repeats, last_id FROM holds WHERE queue = ?`, queue)
}

func scanHold(source sqlite.Row) (ActiveHold, error) {
	var h ActiveHold
	err := source.Scan(
		(*string)(&h.Scope), &h.Group, &h.Reason, &h.Detail, sqlite.Time(&h.Since), sqlite.Time(&h.Until), &h.Firm,
		&h.value, sqlite.Time(&h.renewed), &h.repeats, &h.lastID,
	)
	return h, err
}

func (holds activeHolds) find(scope Scope, group string) (ActiveHold, bool) {
	for _, hold := range holds {
		if hold.Scope == scope && hold.Group == group {
			return hold, true
		}
	}
	return ActiveHold{}, false
}

// over returns the hold that a group's entries show as their own.
func (holds activeHolds) over(group string) (ActiveHold, bool) {
	if hold, found := holds.find(Everything, ""); found {
		return hold, true
	}
	return holds.find(ThisGroup, group)
}

// placeHold stores a hold on a group or on everything.
func (w writer) placeHold(queue, group string, o Outcome) error {
	hold := ActiveHold{Scope: o.scope, Reason: o.reason, Detail: o.detail, Until: w.now.Add(o.wait), value: o.value}
	if o.scope == ThisGroup {
		hold.Group = group
		return w.storeHold(queue, hold)
	}
	// The hold takes over from an outage, with its own probes.
	if err := w.Exec("DELETE FROM holds WHERE queue = ? AND scope = 'outage' AND NOT firm", queue); err != nil {
		return err
	}
	return w.storeHold(queue, hold)
}

// placeOutage pauses the queue after a failure.
func (w writer) placeOutage(queue string, failure Outcome, wait time.Duration) error {
	return w.storeHold(queue, ActiveHold{
		Scope:  Outage,
		Reason: ReasonRetrying,
		Detail: failure.detail,
		Until:  w.now.Add(wait),
		Firm:   failure.isFirm(),
	})
}

// storeHold stores or renews a hold. A renewal for the same reason keeps its
// start, unless that is ahead of the clock.
func (w writer) storeHold(queue string, h ActiveHold) error {
	return w.Exec(`
		INSERT INTO holds (queue, scope, grp, reason, detail, since, updated, until, firm, value, repeats, last_id)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7, ?8, ?9, 1, (SELECT coalesce(max(id), 0) FROM entries))
		ON CONFLICT DO UPDATE SET
			since = iif(reason = ?4 AND since <= ?10, since, ?6),
			(reason, detail, updated, until, firm, value) = (?4, ?5, ?6, ?7, ?8, ?9),
			repeats = repeats + 1,
			last_id = excluded.last_id`,
		queue, string(h.Scope), h.Group, h.Reason, h.Detail,
		sqlite.Micros(w.now), sqlite.Micros(h.Until), h.Firm, h.value, sqlite.Micros(clock.Horizon(w.now)))
}

// liftHolds removes the holds that an answer about one of group's entries disproves.
func (w writer) liftHolds(queue, group string) error {
	return w.Exec("DELETE FROM holds WHERE queue = ? AND (scope != 'group' OR grp = ?)", queue, group)
}
