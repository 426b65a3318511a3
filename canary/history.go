package canary

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

// History is the runs of any number of watches, kept in one directory. Runs are
// ordered as they were recorded, whatever the clock said.
type History struct{ file *sqlite.DB }

// OpenHistory opens dir/canary.db, creating it if there is none.
func OpenHistory(ctx context.Context, dir string) (*History, error) {
	file, err := sqlite.Open(ctx, filepath.Join(dir, "canary.db"), migrations)
	if err != nil {
		return nil, err
	}
	return &History{file: file}, nil
}

// db is nil for a history that was never opened. Its methods then return errors.
func (h *History) db() *sqlite.DB {
	if h == nil {
		return nil
	}
	return h.file
}

// Close closes the file.
func (h *History) Close() error { return h.db().Close() }

// Add records a run as the latest of its watch. Its Evidence is kept if it is a
// pass, until the next pass, or the first run of its diagnosis since a pass.
func (h *History) Add(ctx context.Context, run Run) error {
	doc, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return h.db().Write(ctx, func(c *sqlite.Conn) error {
		var last int64
		if err := c.Row("SELECT coalesce(max(stamp), 0) FROM runs").Scan(&last); err != nil {
			return err
		}
		stamp := sqlite.NextStamp(last)
		if _, err := insertRun(c, stamp, run, doc); err != nil {
			return err
		}
		return keepEvidence(c, stamp, run)
	})
}

// insertRun does nothing if a run has that stamp already.
func insertRun(c *sqlite.Conn, stamp int64, run Run, doc []byte) (inserted int, err error) {
	return c.Changed(
		"INSERT OR IGNORE INTO runs (stamp, watch, id, started, cause, outcome, doc) VALUES (?, ?, ?, ?, ?, ?, ?)",
		stamp, run.Watch, run.ID, sqlite.Micros(run.StartedAt), string(run.Trigger), string(run.outcome()), doc)
}

// LinkIssue records the issue that runs were reported on. They need not have been added yet.
func (h *History) LinkIssue(ctx context.Context, issue Issue, runIDs ...string) error {
	return h.db().Write(ctx, func(c *sqlite.Conn) error {
		for _, id := range runIDs {
			err := c.Exec("REPLACE INTO issues (run, number, url) VALUES (?, ?, ?)", id, issue.Number, issue.URL)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

const selectRuns = "SELECT doc, watch, number, url FROM runs LEFT JOIN issues ON issues.run = runs.id "

func (h *History) scanRun(row sqlite.Row) (Run, error) {
	var (
		doc    []byte
		run    Run
		number sql.Null[int]
		url    sql.Null[string]
	)
	if err := row.Scan(&doc, &run.Watch, &number, &url); err != nil {
		return Run{}, err
	}
	if err := json.Unmarshal(doc, &run); err != nil {
		return Run{}, h.db().Damaged(err)
	}
	if number.Valid {
		run.Issue = &Issue{Number: number.V, URL: url.V}
	}
	return run, nil
}

func (h *History) queryRuns(ctx context.Context, condition string, args ...any) (runs []Run, err error) {
	err = h.db().Snapshot(ctx, func(c *sqlite.Conn) error {
		runs, err = sqlite.All(c, h.scanRun, selectRuns+condition, args...)
		return err
	})
	return runs, err
}

// Recent returns up to limit runs of all watches, the latest first.
func (h *History) Recent(ctx context.Context, limit int) ([]Run, error) {
	return h.queryRuns(ctx, "ORDER BY stamp DESC LIMIT ?", limit)
}

// RecentOf is [History.Recent] for one watch.
func (h *History) RecentOf(ctx context.Context, watch string, limit int) ([]Run, error) {
	return h.queryRuns(ctx, latestOfWatch, watch, limit)
}

const latestOfWatch = "WHERE watch = ? ORDER BY stamp DESC LIMIT ?"

// Find returns the run whose id is id, or starts with it. Its error matches
// [miniwatch.NotFound] if there is none.
func (h *History) Find(ctx context.Context, id string) (Run, error) {
	runs, err := h.queryRuns(ctx, "WHERE id BETWEEN ? AND ? LIMIT 2", id, id+"\xff")
	if err != nil {
		return Run{}, err
	}
	switch len(runs) {
	case 0:
		return Run{}, fail.New(miniwatch.NotFound, "no run has the id %.40q; list the runs to see their ids", id)
	case 1:
		return runs[0], nil
	default:
		return Run{}, fail.Usage("several runs have an id that starts with %.40q; give more of it", id)
	}
}

// Purge deletes the runs that started before cutoff, with their evidence, and returns how many.
func (h *History) Purge(ctx context.Context, cutoff time.Time) (purged int, err error) {
	const old = "FROM runs WHERE started < ?"
	before := sqlite.Micros(cutoff)
	err = h.db().Write(ctx, func(c *sqlite.Conn) error {
		if err := c.Exec("DELETE FROM evidence WHERE stamp IN (SELECT stamp "+old+")", before); err != nil {
			return err
		}
		if err := c.Exec("DELETE FROM issues WHERE run IN (SELECT id "+old+")", before); err != nil {
			return err
		}
		purged, err = c.Changed("DELETE "+old, before)
		return err
	})
	return purged, err
}
