package canary

import (
	"context"
	"embed"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Trigger is why a check ran.
type Trigger string

// The triggers.
const (
	// Scheduled includes the first run, and the one that catches up after downtime.
	Scheduled Trigger = "scheduled"
	Manual    Trigger = "manual"
	// Extra follows a failure, or drift that a download met.
	Extra Trigger = "extra"
	// Confirm follows an unconfirmed run.
	Confirm Trigger = "confirm"
)

// Run is a check that was made.
type Run struct {
	ID        string    `json:"id"`
	Trigger   Trigger   `json:"trigger"`
	StartedAt time.Time `json:"startedAt"`
	Verdict
	// Unconfirmed marks a first "unreachable", which is not reported unless it lasts.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Quiet marks a run that is worth reporting only if its diagnosis is new.
	Quiet bool `json:"quiet,omitempty"`
}

// History is the runs kept in one directory.
type History struct{ db *sqlite.DB }

// OpenHistory opens dir/canary.db, creating it if there is none.
func OpenHistory(ctx context.Context, dir string) (*History, error) {
	db, err := sqlite.Open(ctx, filepath.Join(dir, "canary.db"), migrations)
	if err != nil {
		return nil, err
	}
	return &History{db}, nil
}

// Close closes the file.
func (h *History) Close() error { return h.db.Close() }

// Add records a run as the latest.
func (h *History) Add(ctx context.Context, run Run) error {
	doc, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return h.db.Write(ctx, func(c *sqlite.Conn) error {
		var last int64
		if err := c.Row("SELECT coalesce(max(stamp), 0) FROM runs").Scan(&last); err != nil {
			return err
		}
		_, err := insert(c, sqlite.NextStamp(last), run, doc)
		return err
	})
}

func insert(c *sqlite.Conn, stamp int64, run Run, doc []byte) (inserted int, err error) {
	outcome := "failing"
	if run.Status == Pass {
		outcome = "pass"
	} else if run.Unconfirmed {
		outcome = "unconfirmed"
	}
	return c.Changed("INSERT OR IGNORE INTO runs (stamp, started, cause, outcome, doc) VALUES (?, ?, ?, ?, ?)",
		stamp, sqlite.Micros(run.StartedAt), string(run.Trigger), outcome, doc)
}

// Recent returns up to limit runs, the latest first.
func (h *History) Recent(ctx context.Context, limit int) (runs []Run, err error) {
	err = h.db.Read(ctx, func(c *sqlite.Conn) (err error) {
		runs, err = h.recent(c, limit)
		return err
	})
	return runs, err
}

func (h *History) recent(c *sqlite.Conn, limit int) ([]Run, error) {
	return sqlite.All(c, func(row sqlite.Row) (run Run, err error) {
		var doc []byte
		if err := row.Scan(&doc); err != nil {
			return run, err
		}
		if err := json.Unmarshal(doc, &run); err != nil {
			return run, h.db.Damaged(err)
		}
		return run, nil
	}, "SELECT doc FROM runs ORDER BY stamp DESC LIMIT ?", limit)
}

// State is what the history says of the present. Its fields are zero for what has not happened.
type State struct {
	Last          Run       `json:"last,omitzero"`
	LastScheduled time.Time `json:"lastScheduledAt,omitzero"`
	LastPass      time.Time `json:"lastPassAt,omitzero"`
	FailingSince  time.Time `json:"failingSince,omitzero"`
}

// State reads the present state.
func (h *History) State(ctx context.Context) (s State, err error) {
	err = h.db.Snapshot(ctx, func(c *sqlite.Conn) error {
		runs, err := h.recent(c, 1)
		if err != nil || len(runs) == 0 {
			return err
		}
		s.Last = runs[0]
		return c.Row(`WITH pass AS (SELECT stamp, started FROM runs WHERE outcome = 'pass' ORDER BY stamp DESC LIMIT 1) SELECT
			(SELECT started FROM runs WHERE cause = 'scheduled' ORDER BY stamp DESC LIMIT 1),
			(SELECT started FROM pass),
			(SELECT started FROM runs WHERE outcome = 'failing' AND stamp > coalesce((SELECT stamp FROM pass), 0) ORDER BY stamp LIMIT 1)`).
			Scan(sqlite.Time(&s.LastScheduled), sqlite.Time(&s.LastPass), sqlite.Time(&s.FailingSince))
	})
	return s, err
}

// Purge deletes the runs that started before cutoff, and returns how many.
func (h *History) Purge(ctx context.Context, cutoff time.Time) (purged int, err error) {
	err = h.db.Write(ctx, func(c *sqlite.Conn) (err error) {
		purged, err = c.Changed("DELETE FROM runs WHERE started < ?", sqlite.Micros(cutoff))
		return err
	})
	return purged, err
}
