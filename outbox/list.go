package outbox

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// idsAtOnce is how many IDs a list finds in one query. It is far more than a
// page, because finding them by key means sorting all that match.
const idsAtOnce = 32 << 10

// errStopped says that the caller has left its loop.
var errStopped = errors.New("stopped")

// List returns the entries of one moment, in order of ID. A queued entry whose
// group or queue is held shows as held, with that reason.
func (q *Queue[T]) List(ctx context.Context, filter Filter) ([]Entry[T], error) {
	if err := q.checkList(ctx, filter); err != nil {
		return nil, err
	}
	clauses, args := filter.clauses(q.name)
	return q.readEntries(ctx, func(c *sqlite.Conn) ([]*row, error) {
		return sqlite.All(c, scanRow, selectRows+clauses, args...)
	})
}

// Entries is [Queue.List] for more entries than memory should hold. It reads a
// page at a time, and holds nothing in between, so the loop may be slow and may
// change the queue. No entry comes twice. An error ends the sequence.
func (q *Queue[T]) Entries(ctx context.Context, filter Filter) iter.Seq2[Entry[T], error] {
	return sequence(func(visit func(Entry[T]) error) error {
		if err := q.checkList(ctx, filter); err != nil {
			return err
		}
		return q.visitMatches(ctx, filter, visit)
	})
}

// EntriesByID is [Queue.Entries] for those IDs, in the order given. It skips
// the IDs of dropped entries, and those that the queue does not have.
func (q *Queue[T]) EntriesByID(ctx context.Context, ids iter.Seq[int64]) iter.Seq2[Entry[T], error] {
	return sequence(func(visit func(Entry[T]) error) error {
		if err := q.checkCall(ctx); err != nil || ids == nil {
			return err
		}
		var some []int64
		for id := range ids {
			some = append(some, id)
			if len(some) < pageRows {
				continue
			}
			if err := q.visitIDs(ctx, some, SelectAll, visit); err != nil {
				return err
			}
			some = some[:0]
		}
		return q.visitIDs(ctx, some, SelectAll, visit)
	})
}

// sequence turns a function that visits entries into one that yields them, and then its error.
func sequence[T any](visitAll func(visit func(Entry[T]) error) error) iter.Seq2[Entry[T], error] {
	return func(yield func(Entry[T], error) bool) {
		err := visitAll(func(entry Entry[T]) error {
			if !yield(entry, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Entry[T]{}, err)
		}
	}
}

func (q *Queue[T]) checkList(ctx context.Context, filter Filter) error {
	if err := q.checkCall(ctx); err != nil {
		return err
	}
	return filter.check()
}

func (q *Queue[T]) visitMatches(ctx context.Context, filter Filter, visit func(Entry[T]) error) error {
	left := filter.Limit
	if left <= 0 {
		left = math.MaxInt
	}
	for left > 0 {
		filter.Limit = min(left, idsAtOnce)
		ids, err := q.findIDs(ctx, filter)
		if err != nil {
			return err
		}
		err = q.visitIDs(ctx, ids, filter.States, func(entry Entry[T]) error {
			left--
			return visit(entry)
		})
		if err != nil || len(ids) < filter.Limit {
			return err
		}
		filter = filter.after(ids[len(ids)-1])
	}
	return nil
}

func (q *Queue[T]) findIDs(ctx context.Context, filter Filter) (ids []int64, err error) {
	clauses, args := filter.clauses(q.name)
	err = q.store.db.Snapshot(ctx, func(c *sqlite.Conn) (err error) {
		ids, err = sqlite.All(c, scanValue[int64], "SELECT id FROM entries "+clauses, args...)
		return err
	})
	return ids, err
}

// visitIDs visits those entries that are still among states, in the order given.
func (q *Queue[T]) visitIDs(ctx context.Context, ids []int64, states Selection, visit func(Entry[T]) error) error {
	for len(ids) > 0 {
		entries, err := q.readEntries(ctx, func(c *sqlite.Conn) (rows []*row, err error) {
			rows, ids, err = q.readPageOf(c, ids, states)
			return rows, err
		})
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := visit(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// readPageOf reads a page of rows for the first of ids, and returns the IDs that it did not get to.
func (q *Queue[T]) readPageOf(c *sqlite.Conn, ids []int64, states Selection) (rows []*row, rest []int64, err error) {
	wanted := ids[:min(len(ids), pageRows)]
	// CROSS JOIN makes the list the outer loop, which keeps its order.
	p, err := readPage(c, "SELECT "+rowColumns+" FROM (SELECT value AS wanted FROM json_each(?)) "+
		"CROSS JOIN entries NOT INDEXED WHERE id = wanted AND queue = ? AND "+selections[states],
		jsonArray(wanted), q.name)
	if err != nil {
		return nil, nil, err
	}
	if !p.isFull() {
		return p.rows, ids[len(wanted):], nil
	}
	for _, r := range p.rows {
		ids = ids[slices.Index(ids, r.ID)+1:]
	}
	return p.rows, ids, nil
}

// readEntries reads rows and the holds over them at one moment, and decodes them afterwards.
func (q *Queue[T]) readEntries(ctx context.Context, read func(*sqlite.Conn) ([]*row, error)) ([]Entry[T], error) {
	var (
		rows  []*row
		holds activeHolds
	)
	err := q.store.db.Snapshot(ctx, func(c *sqlite.Conn) (err error) {
		holds, err = readHolds(c, q.name)
		if err != nil {
			return err
		}
		rows, err = read(c)
		return err
	})
	if err != nil {
		return nil, err
	}
	entries, err := q.load(ctx, rows)
	if err != nil {
		return nil, err
	}
	for i := range entries {
		entries[i].showHold(holds)
	}
	return entries, nil
}

func (e *Entry[T]) showHold(holds activeHolds) {
	hold, found := holds.over(e.Group)
	if found && e.State == Queued {
		e.State = Held
		e.Reason = hold.Reason
		e.Detail = hold.Detail
	}
}
