package outbox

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

// backupStore is the store as a backup sees it.
type backupStore struct{ *Store }

func init() {
	backup.Register(func(s *Store) backup.Store { return backupStore{s} })
}

// Export calls emit with each entry of one moment, as JSON.
func (s backupStore) Export(ctx context.Context, emit func(kind string, record []byte) error) error {
	return s.db.Snapshot(ctx, func(c *sqlite.Conn) error {
		return c.Each(func(source sqlite.Row) error {
			r, err := scanRow(source)
			if err != nil {
				return err
			}
			if !json.Valid(r.Payload) {
				r.Payload, r.Damaged = nil, r.Payload
			}
			return jsondoc.Emit(emit, backup.KindEntry, r, r.extra)
		}, selectRows+"ORDER BY stamp")
	})
}

// Check reports what is wrong with a record, if Import would refuse it.
func (s backupStore) Check(_ context.Context, kind string, record []byte) error {
	_, err := parseRecord(kind, record)
	return err
}

// Import merges records from Export, all or none, and returns how many
// changed something. Nothing delivered is queued again, and an imported entry
// competes for its key like any other. Call [NewQueue] for each queue first.
func (s backupStore) Import(ctx context.Context, kind string, records [][]byte) (merged int, err error) {
	rows := make([]row, len(records))
	for i, record := range records {
		if rows[i], err = parseRecord(kind, record); err != nil {
			return 0, err
		}
	}
	err = s.db.Write(ctx, func(c *sqlite.Conn) error {
		for _, r := range rows {
			if changed, err := s.merge(c, r); err != nil {
				return err
			} else if changed {
				merged++
			}
		}
		return nil
	})
	return merged, err
}

func (s *Store) merge(c *sqlite.Conn, r row) (changed bool, err error) {
	own, err := findRow(c, "WHERE stamp = ?", r.Stamp)
	switch r.id = own.id; {
	case err != nil:
	case own.id == 0:
		err = r.insert(c)
	case own.Queue != r.Queue || !own.Created.Equal(r.Created):
		err = fmt.Errorf("another entry already has the stamp %d", r.Stamp)
	case own.State == Delivered, r.State != Delivered && (!r.Updated.After(own.Updated) || own.Version > r.Version):
		return false, nil
	default:
		if own.Version > r.Version { // take only the news of its delivery
			r.Version, r.Payload = own.Version, own.Payload
		}
		err = r.update(c)
	}
	if err != nil {
		return false, err
	}
	s.mu.Lock()
	known := s.versions[r.Queue]
	s.mu.Unlock()
	return true, rerank(c, &r, known, s.now())
}

func parseRecord(kind string, record []byte) (row, error) {
	if kind != backup.KindEntry {
		return row{}, fmt.Errorf("the outbox has no records of kind %q", kind)
	}
	r, extra, err := jsondoc.Split[row](record)
	if r.extra = extra; r.Payload == nil {
		r.Payload = r.Damaged
	}
	if err != nil || r.Stamp <= 0 || r.Stamp > sqlite.MaxStamp || r.Queue == "" || r.Key == "" || r.Payload == nil || r.Created.IsZero() || r.Attempts < 0 || r.Version < 0 {
		return row{}, cmp.Or(err, errors.New("an outbox entry needs a stamp, a queue, a key, submittedAt and a payload"))
	}
	if !slices.Contains([]State{Queued, Held, Rejected, Superseded, Delivered, Dropped}, r.State) {
		return row{}, fmt.Errorf("an outbox entry cannot be in the state %.20q", r.State)
	}
	if sqlite.Micros(r.Due) < 0 { // would sort before every cursor
		return row{}, errors.New("an outbox entry cannot be due before 1970")
	}
	return r, nil
}
