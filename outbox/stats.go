package outbox

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// Stats is a queue at a glance.
type Stats struct {
	Queued     int `json:"queued"`
	Held       int `json:"held"`
	Rejected   int `json:"rejected"`
	Superseded int `json:"superseded"`
	Delivered  int `json:"delivered"`
	// NeedNewer counts the held entries of a later payload version.
	NeedNewer int `json:"needNewer"`
	// Resends counts the delivered entries that will be sent once more. See [DoubtPeriod].
	Resends int `json:"resends,omitempty"`
	// Oldest is when the longest-waiting entry was submitted.
	Oldest time.Time `json:"oldestAt,omitzero"`
	// Holds leaves out an outage, or a group's hold, that nothing is waiting for.
	Holds []ActiveHold `json:"stoppages,omitempty"`
	// Sender is nil unless some process holds the queue's lease.
	Sender *Sender `json:"sender,omitempty"`
	// Revision changes when a stored entry is rewritten, or joins or leaves
	// [SelectCurrent]. While it stays the same, a summary of those entries
	// needs only those after LastID, the newest id in the store.
	Revision int64 `json:"-"`
	LastID   int64 `json:"-"`
}

// Pending returns how many entries are still to be sent.
func (s Stats) Pending() int { return s.Queued + s.Held }

// Stats counts the entries, in a time that does not grow with their number.
func (q *Queue[T]) Stats(ctx context.Context) (Stats, error) {
	if err := q.checkCall(ctx); err != nil {
		return Stats{}, err
	}
	var stats Stats
	err := q.store.db.Snapshot(ctx, func(c *sqlite.Conn) (err error) {
		stats, err = q.readStats(c)
		return err
	})
	return stats, err
}

func (q *Queue[T]) readStats(c *sqlite.Conn) (Stats, error) {
	holds, err := readHolds(c, q.name)
	if err != nil {
		return Stats{}, err
	}
	counts, err := sqlite.All(c, scanCount,
		"SELECT grp, version, state, n FROM counts WHERE queue = ? AND n > 0", q.name)
	if err != nil {
		return Stats{}, err
	}

	var stats Stats
	groupIsWaiting := map[string]bool{}
	for _, count := range counts {
		_, isHeld := holds.over(count.group)
		stats.add(count, isHeld, q.version)
		if count.state.Pending() {
			groupIsWaiting[count.group] = true
		}
	}

	err = c.Row(`SELECT
		(SELECT count(*) FROM entries INDEXED BY resends WHERE queue = ?1 AND `+isResend+`),
		(SELECT created FROM entries INDEXED BY pending WHERE queue = ?1 AND `+isPending+` ORDER BY id LIMIT 1)`,
		q.name).Scan(&stats.Resends, sqlite.Time(&stats.Oldest))
	if err != nil {
		return Stats{}, err
	}
	for _, hold := range holds {
		idleGroup := hold.Scope == ThisGroup && !groupIsWaiting[hold.Group]
		idleOutage := hold.Scope == Outage && stats.Pending()+stats.Resends == 0
		if !idleGroup && !idleOutage {
			stats.Holds = append(stats.Holds, hold)
		}
	}

	at, err := readPosition(c)
	if err != nil {
		return Stats{}, err
	}
	stats.Revision = at.nonce
	stats.LastID = at.entryID

	stats.Sender, err = q.readSender(c)
	return stats, err
}

// count is how many entries have one group, version and state.
type count struct {
	group   string
	version int
	state   State
	n       int
}

func scanCount(source sqlite.Row) (count, error) {
	var c count
	err := source.Scan(&c.group, &c.version, (*string)(&c.state), &c.n)
	return c, err
}

func (s *Stats) add(c count, groupIsHeld bool, knownVersion int) {
	switch {
	case c.state.Pending() && c.version > knownVersion:
		s.Held += c.n
		s.NeedNewer += c.n
	case c.state == Held, c.state == Queued && groupIsHeld:
		s.Held += c.n
	case c.state == Queued:
		s.Queued += c.n
	case c.state == Rejected:
		s.Rejected += c.n
	case c.state == Superseded:
		s.Superseded += c.n
	case c.state == Delivered:
		s.Delivered += c.n
	}
}
