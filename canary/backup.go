package canary

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// backupStore is the history as a backup sees it.
type backupStore struct{ *History }

func init() {
	backup.Register(func(h *History) backup.Store { return backupStore{h} })
}

// stamped is what a record holds besides its run.
type stamped struct {
	Stamp int64 `json:"stamp,string"`
}

// Export calls emit with each run of one moment, as JSON.
func (h backupStore) Export(ctx context.Context, emit func(kind string, record []byte) error) error {
	return h.db.Snapshot(ctx, func(c *sqlite.Conn) error {
		return c.Each(func(row sqlite.Row) error {
			var (
				s   stamped
				doc []byte
			)
			if err := row.Scan(&s.Stamp, &doc); err != nil {
				return err
			}
			return jsondoc.Emit(emit, backup.KindRun, s, doc)
		}, "SELECT stamp, doc FROM runs ORDER BY stamp")
	})
}

// Check reports what is wrong with a record, if Import would refuse it.
func (h backupStore) Check(_ context.Context, kind string, record []byte) error {
	_, _, _, err := parseRecord(kind, record)
	return err
}

// Import adds the records from Export that it lacks, all or none, and returns how many.
func (h backupStore) Import(ctx context.Context, kind string, records [][]byte) (merged int, err error) {
	err = h.db.Write(ctx, func(c *sqlite.Conn) error {
		for _, record := range records {
			stamp, run, doc, err := parseRecord(kind, record)
			if err != nil {
				return err
			}
			inserted, err := insert(c, stamp, run, doc)
			if merged += inserted; err != nil {
				return err
			}
		}
		return nil
	})
	return merged, err
}

func parseRecord(kind string, record []byte) (stamp int64, run Run, doc []byte, err error) {
	if kind != backup.KindRun {
		return 0, run, nil, fmt.Errorf("the canary has no records of kind %q", kind)
	}
	s, doc, err := jsondoc.Split[stamped](record)
	err = cmp.Or(err, json.Unmarshal(record, &run))
	if s.Stamp <= 0 || s.Stamp > sqlite.MaxStamp || run.StartedAt.IsZero() || !slices.Contains([]Status{Pass, Degraded, Fail}, run.Status) {
		err = cmp.Or(err, errors.New("a run needs a stamp, startedAt and a status"))
	}
	return s.Stamp, run, doc, err
}
