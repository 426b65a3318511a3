package boards

import (
	"context"
	"encoding/json"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// savedRecord spares reading years of results. It and the table of solves
// reflect the outbox as it was at Mark.
type savedRecord struct {
	Record
	Mark outbox.Mark `json:"mark"`
}

// cachedRecord brings the player's part of the cache up to date, and returns its sum.
func (c *Client) cachedRecord(ctx context.Context, player string) (Record, error) {
	var saved savedRecord
	var changes outbox.Changes
	look := func(conn *sqlite.Conn) error {
		saved = savedRecord{}
		_, err := c.cache.scanJSON(conn.Row("SELECT doc FROM records WHERE player = ?", player), &saved)
		if err != nil {
			return err
		}
		changes, err = c.queue.Changes(ctx, player, saved.Mark)
		return err
	}
	if err := c.cache.read(ctx, look); err != nil {
		return Record{}, err
	}
	if changes.Mark == saved.Mark && !changes.All {
		return saved.Record, nil
	}

	err := c.cache.write(ctx, func(conn *sqlite.Conn) error {
		// Another process may have done the work while we waited for our turn.
		if err := look(conn); err != nil {
			return err
		}
		table := solvesTable{conn: conn, player: player}
		if err := c.applyChanges(ctx, table, &saved.Record, changes); err != nil {
			return err
		}
		saved.Mark = changes.Mark
		return table.saveRecord(saved)
	})
	return saved.Record, err
}

func (c *Client) applyChanges(ctx context.Context, table solvesTable, record *Record, changes outbox.Changes) error {
	if changes.All {
		solves, err := c.allSolves(ctx, table.player)
		if err != nil {
			return err
		}
		*record = recordOf(solves)
		return table.replaceAll(solves)
	}

	for _, key := range changes.Keys {
		solves, err := c.findSolves(ctx, outbox.Filter{Key: key})
		if err != nil {
			return err
		}
		emptied, err := table.remove(key)
		if err != nil {
			return err
		}
		if !emptied.IsZero() {
			record.remove(emptied)
		}
		if err := table.insert(solves); err != nil {
			return err
		}
		for _, solve := range solves {
			record.add(solve.Date)
		}
	}
	best, err := table.bestTime()
	record.BestMs = best
	return err
}

func (c *Client) cachedSolves(ctx context.Context, player string, first, last puzzle.Date) ([]solveEntry, error) {
	if _, err := c.cachedRecord(ctx, player); err != nil {
		return nil, err
	}
	var solves []solveEntry
	err := c.cache.read(ctx, func(conn *sqlite.Conn) (err error) {
		solves, err = solvesTable{conn: conn, player: player}.between(first, last)
		return err
	})
	return solves, err
}

// solvesTable is one player's rows.
type solvesTable struct {
	conn   *sqlite.Conn
	player string
}

func (t solvesTable) replaceAll(solves []solveEntry) error {
	if err := t.conn.Exec("DELETE FROM solves WHERE player = ?", t.player); err != nil {
		return err
	}
	return t.insert(solves)
}

func (t solvesTable) insert(solves []solveEntry) error {
	const query = "REPLACE INTO solves (player, key, entry, day, completion, elapsed_ms) VALUES (?, ?, ?, ?, ?, ?)"
	for _, s := range solves {
		err := t.conn.Exec(query, t.player, s.key, s.id, s.Date.String(), string(s.Completion), s.ElapsedMs)
		if err != nil {
			return err
		}
	}
	return nil
}

// remove deletes a key's solve. If that leaves its day with none, it returns the day.
func (t solvesTable) remove(key string) (emptied puzzle.Date, err error) {
	var day string
	row := t.conn.Row("DELETE FROM solves WHERE player = ? AND key = ? RETURNING day", t.player, key)
	found, err := sqlite.Found(row.Scan(&day))
	if !found {
		return puzzle.Date{}, err
	}
	var hasAnother bool
	row = t.conn.Row("SELECT EXISTS (SELECT 1 FROM solves WHERE player = ? AND day = ?)", t.player, day)
	if err := row.Scan(&hasAnother); err != nil || hasAnother {
		return puzzle.Date{}, err
	}
	return puzzle.ParseDate(day)
}

func (t solvesTable) bestTime() (int64, error) {
	const query = "SELECT coalesce(min(elapsed_ms), 0) FROM solves WHERE player = ? AND completion = 'clean'"
	var elapsedMs int64
	err := t.conn.Row(query, t.player).Scan(&elapsedMs)
	return elapsedMs, err
}

func (t solvesTable) between(first, last puzzle.Date) ([]solveEntry, error) {
	const query = `SELECT key, entry, day, completion, elapsed_ms FROM solves INDEXED BY solves_by_day
		WHERE player = ? AND day BETWEEN ? AND ?`
	return sqlite.All(t.conn, scanSolve, query, t.player, first.String(), last.String())
}

func scanSolve(row sqlite.Row) (solveEntry, error) {
	var solve solveEntry
	var day string
	err := row.Scan(&solve.key, &solve.id, &day, &solve.Completion, &solve.ElapsedMs)
	if err != nil {
		return solveEntry{}, err
	}
	solve.Date, err = puzzle.ParseDate(day)
	return solve, err
}

func (t solvesTable) saveRecord(saved savedRecord) error {
	doc, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return t.conn.Exec("REPLACE INTO records (player, doc) VALUES (?, ?)", t.player, doc)
}
