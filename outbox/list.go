package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// Selection is a set of states.
type Selection int

// The selections.
const (
	SelectAll         Selection = iota
	SelectUndelivered           // queued, held, rejected or superseded
	SelectCurrent               // queued, held or delivered
	SelectPending               // queued or held, in the order that they will be tried
	SelectRejected
)

var selections = map[Selection]struct{ index, where, order string }{
	SelectAll:         {"NOT INDEXED", "state != 'dropped'", "id"},
	SelectUndelivered: {"NOT INDEXED", "state != 'dropped' AND state != 'delivered'", "id"},
	SelectCurrent:     {"NOT INDEXED", "(" + isPending + " OR state = 'delivered')", "id"},
	SelectPending:     {"INDEXED BY pending", isPending, "due, id"},
	SelectRejected:    {"INDEXED BY rejected", "state = 'rejected'", "id"},
}

// Filter picks entries. Its zero fields pick all.
type Filter struct {
	States    Selection
	IDs       []int64
	Group     string
	KeyPrefix string
	AfterID   int64
	Limit     int
}

func (f Filter) sql(queue string) (string, []any) {
	selection, args := selections[f.States], []any{queue}
	narrow := func(applies bool, index, condition string, values ...any) {
		if applies {
			selection.index, selection.where = cmp.Or(index, selection.index), selection.where+" AND "+condition
			args = append(args, values...)
		}
	}
	ids, _ := json.Marshal(f.IDs)
	narrow(f.Group != "", "", "grp = ?", f.Group)
	narrow(f.AfterID != 0, "", "id > ?", f.AfterID)
	narrow(f.KeyPrefix != "", "INDEXED BY by_key", "key BETWEEN ? AND ?", f.KeyPrefix, f.KeyPrefix+"\xff")
	narrow(f.IDs != nil, "NOT INDEXED", "id IN (SELECT value FROM json_each(?))", string(ids))
	return selectRows + selection.index + " WHERE queue = ? AND " + selection.where + " ORDER BY " + selection.order + " LIMIT ?",
		append(args, cmp.Or(f.Limit, -1))
}

// List returns entries, oldest first. A queued entry whose group or queue is
// held shows as held, with that reason.
func (q *Queue[T]) List(ctx context.Context, filter Filter) ([]Entry[T], error) {
	var (
		rows  []row
		holds activeHolds
	)
	query, args := filter.sql(q.name)
	err := q.store.db.Snapshot(ctx, func(c *sqlite.Conn) (err error) {
		if holds, err = readHolds(c, q.name); err == nil {
			rows, err = sqlite.All(c, scanRow, query, args...)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	entries, err := q.load(ctx, rows)
	for i := range entries {
		if hold, ok := holds.over(entries[i].Group); ok && entries[i].State == Queued {
			entries[i].State, entries[i].Reason, entries[i].Detail = Held, hold.Reason, hold.Detail
		}
	}
	return entries, err
}

// Stats is a queue at a glance.
type Stats struct {
	Queued     int `json:"queued"`
	Held       int `json:"held"`
	Rejected   int `json:"rejected"`
	Superseded int `json:"superseded"`
	Delivered  int `json:"delivered"`
	// NeedNewer counts the held entries of a later payload version.
	NeedNewer int `json:"needNewer"`
	// Oldest is when the longest-waiting entry was submitted.
	Oldest time.Time    `json:"oldestAt,omitzero"`
	Holds  []ActiveHold `json:"stoppages,omitempty"`
	// Revision changes when a stored entry is rewritten, or joins or leaves
	// [SelectCurrent]. While it stays the same, a summary of those entries
	// needs only those after LastID, the newest id in the store.
	Revision int64 `json:"-"`
	LastID   int64 `json:"-"`
}

// Pending returns how many entries are still to be sent.
func (s Stats) Pending() int { return s.Queued + s.Held }

// Stats counts the entries, in a time that does not grow with their number.
func (q *Queue[T]) Stats(ctx context.Context) (s Stats, err error) {
	err = q.store.db.Snapshot(ctx, func(c *sqlite.Conn) error {
		holds, err := readHolds(c, q.name)
		if err != nil {
			return err
		}
		waiting := map[string]bool{}
		if err := c.Each(func(row sqlite.Row) error {
			var (
				group      string
				state      State
				version, n int
			)
			err := row.Scan(&group, &version, &state, &n)
			_, stopped := holds.over(group)
			s.count(state, n, stopped, version > q.version)
			waiting[group] = waiting[group] || state.Pending()
			return err
		}, "SELECT grp, version, state, n FROM counts WHERE queue = ? AND n > 0", q.name); err != nil {
			return err
		}
		s.Holds = slices.DeleteFunc(holds, func(h ActiveHold) bool {
			return h.Scope == ThisGroup && !waiting[h.Group] || h.Scope == Outage && s.Pending() == 0
		})
		const pending = "FROM entries INDEXED BY pending WHERE queue = ?1 AND " + isPending
		return c.Row(`SELECT (SELECT n FROM revision), (SELECT coalesce(max(id), 0) FROM entries), min(created) FROM entries WHERE id IN
			((SELECT id `+pending+` AND due = 0 ORDER BY id LIMIT 1), (SELECT min(id) `+pending+` AND due > 0))`, q.name).
			Scan(&s.Revision, &s.LastID, sqlite.Time(&s.Oldest))
	})
	return s, err
}

func (s *Stats) count(state State, n int, stopped, newer bool) {
	switch {
	case state.Pending() && newer:
		s.Held += n
		s.NeedNewer += n
	case state == Held, state == Queued && stopped:
		s.Held += n
	case state == Queued:
		s.Queued += n
	case state == Rejected:
		s.Rejected += n
	case state == Superseded:
		s.Superseded += n
	case state == Delivered:
		s.Delivered += n
	}
}
