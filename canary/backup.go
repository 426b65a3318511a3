package canary

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// watchOfVersion1 is the watch of a run that names none, as those of miniwatch 0.1 do not.
const watchOfVersion1 = "crosshare"

// backupStore is the history as a backup sees it. Evidence is left out.
type backupStore struct{ history *History }

func init() {
	backup.Register(func(h *History) backup.Store { return backupStore{history: h} })
}

// runExtras is what a record holds besides the run's stored JSON.
type runExtras struct {
	Stamp int64  `json:"stamp,string"`
	Issue *Issue `json:"issue,omitempty"`
}

// Export calls emit with each run of one moment, as JSON.
func (s backupStore) Export(ctx context.Context, emit func(kind string, record []byte) error) error {
	emitRun := func(row sqlite.Row) error {
		var (
			extras runExtras
			doc    []byte
			number sql.Null[int]
			url    sql.Null[string]
		)
		if err := row.Scan(&extras.Stamp, &doc, &number, &url); err != nil {
			return err
		}
		if number.Valid {
			extras.Issue = &Issue{Number: number.V, URL: url.V}
		}
		return jsondoc.Emit(emit, backup.KindRun, extras, doc)
	}
	const query = "SELECT stamp, doc, number, url FROM runs LEFT JOIN issues ON issues.run = runs.id ORDER BY stamp"
	return s.history.db().Snapshot(ctx, func(c *sqlite.Conn) error { return c.Each(emitRun, query) })
}

// Check reports what is wrong with a record, if Import would refuse it.
func (s backupStore) Check(_ context.Context, kind string, record []byte) error {
	_, err := parseRunRecord(kind, record)
	return err
}

// Import adds the runs that the history lacks, all or none, and returns how many.
func (s backupStore) Import(ctx context.Context, kind string, records [][]byte) (merged int, err error) {
	err = s.history.db().Write(ctx, func(c *sqlite.Conn) error {
		for _, record := range records {
			parsed, err := parseRunRecord(kind, record)
			if err != nil {
				return err
			}
			inserted, err := parsed.insert(c)
			if err != nil {
				return err
			}
			merged += inserted
		}
		return nil
	})
	return merged, err
}

type runRecord struct {
	runExtras
	run Run
	doc []byte // the run as it is stored, with any fields that only a newer miniwatch knows
}

func parseRunRecord(kind string, record []byte) (runRecord, error) {
	if kind != backup.KindRun {
		return runRecord{}, fmt.Errorf("the canary has no records of kind %q", kind)
	}
	extras, doc, err := jsondoc.Split[runExtras](record)
	if err != nil {
		return runRecord{}, err
	}
	parsed := runRecord{runExtras: extras, run: Run{Watch: watchOfVersion1}, doc: doc}
	if err := json.Unmarshal(record, &parsed.run); err != nil {
		return runRecord{}, err
	}
	hasStamp := extras.Stamp > 0
	hasStatus := slices.Contains([]Status{Pass, Degraded, Fail}, parsed.run.Status)
	if !hasStamp || !hasStatus || parsed.run.StartedAt.IsZero() {
		return runRecord{}, errors.New("a run needs a stamp, startedAt and a status")
	}
	return parsed, nil
}

func (r runRecord) insert(c *sqlite.Conn) (inserted int, err error) {
	if r.Issue != nil {
		const link = "INSERT OR IGNORE INTO issues (run, number, url) VALUES (?, ?, ?)"
		if err := c.Exec(link, r.run.ID, r.Issue.Number, r.Issue.URL); err != nil {
			return 0, err
		}
	}
	return insertRun(c, r.Stamp, r.run, r.doc)
}
