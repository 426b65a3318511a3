package boards

import (
	"context"
	"slices"

	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Record sums up the results that a player has submitted, delivered or not. Of
// a puzzle's results only the latest counts.
type Record struct {
	// Runs are the days solved, in order.
	Runs []Run `json:"runs"`
	// BestMs is the fastest clean solve, or 0.
	BestMs int64 `json:"bestMs"`
}

// Run is days in a row.
type Run struct {
	First puzzle.Date `json:"first"`
	Days  int         `json:"days"`
}

func (r Run) next() puzzle.Date { return r.First.AddDays(r.Days) }

// Solves returns how many days are solved.
func (r Record) Solves() (n int) {
	for _, run := range r.Runs {
		n += run.Days
	}
	return n
}

// Solved reports whether the mini of date is solved.
func (r Record) Solved(date puzzle.Date) bool {
	_, found := slices.BinarySearchFunc(r.Runs, date, func(run Run, date puzzle.Date) int {
		if !run.next().After(date) {
			return -1
		}
		return max(run.First.Compare(date), 0)
	})
	return found
}

// Streaks returns the current and the best number of minis solved in a row. A
// day with no mini does not break a streak, and nor does today.
func (r Record) Streaks(today puzzle.Date, noMini func(puzzle.Date) bool) (current, best int) {
	var next puzzle.Date
	reach := func(date puzzle.Date) {
		for ; current > 0 && date.After(next); next = next.AddDays(1) {
			if !noMini(next) {
				current = 0
			}
		}
	}
	for _, run := range r.Runs {
		reach(run.First)
		current, next = current+run.Days, run.next()
		best = max(best, current)
	}
	reach(today)
	return current, best
}

// with returns r and the winners among entries, which are in order of submission.
func (r Record) with(entries []outbox.Entry[Result]) Record {
	winners := map[string]Result{}
	for _, entry := range entries {
		if entry.Readable && !entry.Payload.CompletedAt.Before(winners[entry.Key].CompletedAt) {
			winners[entry.Key] = entry.Payload
		}
	}
	runs := slices.Clone(r.Runs)
	for _, result := range winners {
		if result.CompletionType != Unsolved {
			runs = append(runs, Run{result.PublishedOn, 1})
		}
		if result.CompletionType == Clean && (r.BestMs == 0 || result.ElapsedMs < r.BestMs) {
			r.BestMs = result.ElapsedMs
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return a.First.Compare(b.First) })
	r.Runs = nil
	for _, run := range slices.Compact(runs) {
		if last := len(r.Runs) - 1; last >= 0 && r.Runs[last].next() == run.First {
			r.Runs[last].Days += run.Days
		} else {
			r.Runs = append(r.Runs, run)
		}
	}
	return r
}

// savedRecord spares reading years of results. It is only a cache.
type savedRecord struct {
	Record
	Revision int64 `json:"revision"`
	LastID   int64 `json:"lastId"`
}

// Record returns a player's record. It makes no request.
func (c *Client) Record(ctx context.Context, player string) (Record, error) {
	player, err := PlayerName(player)
	if err != nil {
		return Record{}, err
	}
	stats, err := c.queue.Stats(ctx)
	if err != nil {
		return Record{}, err
	}
	path := c.path(player, "record.json")
	saved, _ := disk.Load[savedRecord](path)
	if saved.Revision != stats.Revision || saved.LastID > stats.LastID {
		saved = savedRecord{}
	}
	if saved.LastID == stats.LastID {
		return saved.Record, nil
	}
	var entries []outbox.Entry[Result]
	if saved.LastID != 0 {
		entries, err = c.queue.List(ctx, outbox.Filter{States: outbox.SelectCurrent, Group: player, AfterID: saved.LastID})
	}
	// A day that was submitted again may undo a solve or a best time.
	if saved.LastID == 0 || slices.ContainsFunc(entries, func(e outbox.Entry[Result]) bool { return saved.Solved(e.Payload.PublishedOn) }) {
		saved = savedRecord{}
		entries, err = c.standing(ctx, player)
	}
	if err != nil {
		return Record{}, err
	}
	saved = savedRecord{saved.with(entries), stats.Revision, stats.LastID}
	_ = disk.Store(path, saved)
	return saved.Record, nil
}

// standing finds a player's results by their keys, without reading anyone else's.
func (c *Client) standing(ctx context.Context, player string) (entries []outbox.Entry[Result], err error) {
	for _, prefix := range []string{idKey, dateKey} {
		more, err := c.queue.List(ctx, outbox.Filter{States: outbox.SelectCurrent, KeyPrefix: prefix + player + "/"})
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	return entries, nil
}
