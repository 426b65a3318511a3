package outbox

import (
	"slices"
	"strings"
)

// insertSizes are how many rows one INSERT may take. One statement for many rows
// is much cheaper than one each, and a few sizes keep the prepared statements few.
var insertSizes = []int{32, 16, 8, 4, 2, 1}

// insert stores new rows, and sets their IDs.
func (w writer) insert(rows ...*row) error {
	rest := rows
	for _, size := range insertSizes {
		for len(rest) >= size {
			if err := w.insertAtOnce(rest[:size]); err != nil {
				return err
			}
			rest = rest[size:]
		}
	}
	return w.countNew(rows)
}

func (w writer) insertAtOnce(rows []*row) error {
	args := make([]any, 0, len(rows)*strings.Count(storedValues, "?"))
	for _, r := range rows {
		args = append(args, r.values()...)
	}
	tuples := strings.Join(slices.Repeat([]string{storedValues}, len(rows)), ", ")
	// OR FAIL spares SQLite a journal for the statement. On any error we roll back the whole transaction.
	result, err := w.Run("INSERT OR FAIL INTO entries ("+storedColumns+") VALUES "+tuples, args...)
	if err != nil {
		return err
	}
	lastID, err := result.LastInsertId()
	if err != nil {
		return err
	}
	firstID := lastID - int64(len(rows)) + 1
	for i, r := range rows {
		r.ID = firstID + int64(i)
	}
	return nil
}

// countNew adds rows to the table of counts. Triggers follow each later change,
// but one for inserts would cost as much as the insert.
func (w writer) countNew(rows []*row) error {
	type class struct {
		queue, group string
		version      int
		state        State
	}
	added := map[class]int{}
	for _, r := range rows {
		added[class{queue: r.Queue, group: r.Group, version: r.Version, state: r.State}]++
	}
	for c, n := range added {
		err := w.Exec(`INSERT INTO counts (queue, grp, version, state, n) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET n = n + excluded.n`, c.queue, c.group, c.version, string(c.state), n)
		if err != nil {
			return err
		}
	}
	return nil
}
