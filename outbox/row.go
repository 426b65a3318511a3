package outbox

import (
	"bytes"
	"database/sql"
	"errors"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// row is an entry as the table holds it. The migrations explain the columns.
type row struct {
	ID       int64
	Stamp    int64
	Queue    string
	Key      string
	Group    string
	At       time.Time
	State    State
	Reason   string
	Detail   string
	Attempts int
	Due      time.Time
	Doubt    time.Time
	Created  time.Time
	Updated  time.Time
	Revision int64
	Version  int
	Payload  []byte
	Extra    []byte
}

const (
	storedColumns = `stamp, queue, key, grp, at, state, reason, detail, attempts,
		due, doubt, created, updated, revision, version, payload, extra`
	storedValues = "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
	rowColumns   = `id, stamp, queue, key, grp, at, state, reason, detail, attempts,
		due, doubt, created, updated, revision, coalesce(version, 0), payload, extra`
	selectRows = "SELECT " + rowColumns + " FROM entries "

	// isPending is spelled as in the index that it selects.
	isPending = "(state = 'queued' OR state = 'held')"
	// isCurrent marks the entries that the server has, or is to get.
	isCurrent = "(state = 'queued' OR state = 'held' OR state = 'delivered')"
	// isResend is spelled as in the index that it selects.
	isResend = "due > 0 AND state = 'delivered'"
)

// A page is as many rows as are held in memory at once: it ends at either limit.
const (
	pageRows  = 256
	pageBytes = 1 << 20
)

func scanRow(source sqlite.Row) (*row, error) {
	r := &row{}
	err := source.Scan(
		&r.ID, &r.Stamp, &r.Queue, &r.Key, &r.Group, sqlite.Time(&r.At),
		(*string)(&r.State), &r.Reason, &r.Detail, &r.Attempts,
		sqlite.Time(&r.Due), sqlite.Time(&r.Doubt), sqlite.Time(&r.Created), sqlite.Time(&r.Updated),
		&r.Revision, &r.Version, &r.Payload, &r.Extra,
	)
	return r, err
}

// scanValue scans a row of one column.
func scanValue[V int64 | string](source sqlite.Row) (V, error) {
	var value V
	err := source.Scan(&value)
	return value, err
}

// values returns the arguments for storedColumns.
func (r *row) values() []any {
	return []any{
		r.Stamp, r.Queue, r.Key, r.Group, sqlite.Micros(r.At),
		string(r.State), r.Reason, r.Detail, r.Attempts,
		sqlite.Micros(r.Due), sqlite.Micros(r.Doubt), sqlite.Micros(r.Created), sqlite.Micros(r.Updated),
		r.Revision, r.Version, r.Payload, r.Extra,
	}
}

// findRow returns the first row that meets a condition, or nil.
func findRow(c *sqlite.Conn, condition string, args ...any) (*row, error) {
	r, err := scanRow(c.Row(selectRows+condition, args...))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// exists reports whether a query has any row.
func exists(c *sqlite.Conn, query string, args ...any) (bool, error) {
	var found bool
	err := c.Row("SELECT EXISTS ("+query+")", args...).Scan(&found)
	return found, err
}

// page gathers rows up to the limits of a page.
type page struct {
	rows  []*row
	bytes int
}

func (p *page) add(r *row) {
	p.rows = append(p.rows, r)
	p.bytes += len(r.Payload)
}

func (p *page) isFull() bool { return len(p.rows) >= pageRows || p.bytes >= pageBytes }

var errPageFull = errors.New("the page is full")

// readPage returns the first rows of a query, up to a page of them.
func readPage(c *sqlite.Conn, query string, args ...any) (page, error) {
	var p page
	err := c.Each(func(source sqlite.Row) error {
		r, err := scanRow(source)
		if err != nil {
			return err
		}
		p.add(r)
		if p.isFull() {
			return errPageFull
		}
		return nil
	}, query, args...)
	if err != nil && !errors.Is(err, errPageFull) {
		return page{}, err
	}
	return p, nil
}

// setState moves r to a state that has no reason and no due time.
func (r *row) setState(state State) {
	r.State = state
	r.Reason = ""
	r.Detail = ""
	r.Due = time.Time{}
}

// setOutcome moves r to the state that an outcome names, with its reason.
func (r *row) setOutcome(o Outcome, now time.Time) {
	r.setState(o.state)
	r.Reason = o.reason
	r.Detail = o.detail
	if o.state == Held {
		r.Due = dueAfter(now, o.wait)
	}
}

func (r *row) awaitsResend() bool { return r.State == Delivered && !r.Due.IsZero() }

// isToBeSent reports whether a flush would send r, now or later.
func (r *row) isToBeSent() bool { return r.State.Pending() || r.awaitsResend() }

// lastChange orders the states that one entry has been in. It is the time of the
// last change, unless the clock has gone back since an earlier one.
func (r *row) lastChange() int64 { return max(r.Revision, sqlite.Micros(r.Updated)) }

// touch notes that r changes at now.
func (r *row) touch(now time.Time) {
	r.Revision = r.lastChange() + 1
	r.Updated = now
}

// sameMessage reports whether r and other would tell the server the same.
func (r *row) sameMessage(other *row) bool {
	// A payload that came through a backup has more of its characters escaped.
	return r.At.Equal(other.At) &&
		r.Version == other.Version &&
		bytes.Equal(text.JSON(r.Payload), text.JSON(other.Payload))
}
