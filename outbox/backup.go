package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// backupStore is the store as one backup sees it. Call [NewQueue] for each
// queue first, so that its payloads are checked and its version is known.
type backupStore struct {
	*Store
	// inBackup holds the IDs of the stored entries that the backup has shown so far.
	inBackup idSet
}

func init() {
	backup.Register(func(s *Store) backup.Store { return &backupStore{Store: s, inBackup: idSet{}} })
}

// Export calls emit with each entry of one moment, as JSON. A payload that fails
// its checks is carried as it is, marked as damaged.
func (s *backupStore) Export(ctx context.Context, emit func(kind string, record []byte) error) error {
	return s.db.Snapshot(ctx, func(c *sqlite.Conn) error { return s.export(c, emit) })
}

func (s *backupStore) export(c *sqlite.Conn, emit func(kind string, record []byte) error) error {
	claimed, err := sqlite.All(c, scanValue[int64], "SELECT value FROM senders, json_each(claimed)")
	if err != nil {
		return err
	}
	var firstLeftOut error
	err = c.Each(func(source sqlite.Row) error {
		r, err := scanRow(source)
		if err != nil {
			return err
		}
		if slices.Contains(claimed, r.ID) { // the backup will not learn what became of its attempt
			r.noteMayLand(s.now())
			r.touch(s.now())
		}
		rec := recordOf(r, s.checkPayload(r) != nil)
		fault := rec.check()
		if fault == nil {
			return jsondoc.Emit(emit, backup.KindEntry, rec, r.Extra)
		}
		if firstLeftOut == nil {
			firstLeftOut = s.db.Damaged(fmt.Errorf("entry %d: %w", r.ID, fault))
		}
		return nil
	}, selectRows+"ORDER BY stamp")
	if err != nil {
		return err
	}
	return firstLeftOut
}

// ChecksItsExport implements [backup.SelfChecking].
func (*backupStore) ChecksItsExport() {}

// Check reports what is wrong with a record.
func (s *backupStore) Check(_ context.Context, kind string, doc []byte) error {
	in, err := parseRecord(kind, doc)
	if err != nil || in.markedDamaged {
		return err
	}
	if err := s.checkPayload(in.row); err != nil {
		return fmt.Errorf("the outbox entry %.80q is damaged: %w", in.Key, err)
	}
	return nil
}

// Import merges records that have passed Check, all or none, and returns how
// many changed something. Nothing delivered is queued again, and an imported
// entry competes for its key like any other.
func (s *backupStore) Import(ctx context.Context, kind string, docs [][]byte) (merged int, err error) {
	arrivals := make([]arrival, len(docs))
	for i, doc := range docs {
		arrivals[i], err = parseRecord(kind, doc)
		if err != nil {
			return 0, err
		}
	}
	err = s.write(ctx, func(w writer) (err error) {
		merged, err = s.mergeAll(w, arrivals)
		return err
	})
	if err != nil {
		return 0, err
	}
	return merged, nil
}

// checkPayload reports what is wrong with r's payload, as far as this program can tell.
func (s *Store) checkPayload(r *row) error {
	if !fitsInLine(r.Payload) {
		return errors.New("its payload is not JSON in UTF-8")
	}
	check := s.typeOf(r.Queue).check
	if check == nil {
		return nil
	}
	return check(r)
}

// arrival is an entry that comes from a backup.
type arrival struct {
	*row
	// markedDamaged says that the payload was damaged before it was exported.
	markedDamaged bool
}

func parseRecord(kind string, doc []byte) (arrival, error) {
	if kind != backup.KindEntry {
		return arrival{}, fmt.Errorf("the outbox has no records of kind %q", kind)
	}
	rec, extra, err := jsondoc.Split[record](doc)
	if err != nil {
		return arrival{}, err
	}
	if err := rec.check(); err != nil {
		return arrival{}, err
	}
	return arrival{row: rec.row(extra), markedDamaged: rec.Payload == nil}, nil
}
