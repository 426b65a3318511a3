package outbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
)

// mergeAll merges arrivals in order, and returns how many changed something.
func (s *backupStore) mergeAll(w writer, arrivals []arrival) (merged int, err error) {
	isPlain, err := w.findPlain(arrivals)
	if err != nil {
		return 0, err
	}
	var plain []arrival
	for i, in := range arrivals {
		if isPlain[i] {
			plain = append(plain, in)
			merged++
			continue
		}
		if err := s.insertNew(w, plain...); err != nil {
			return 0, err
		}
		plain = nil
		changed, err := s.merge(w, in)
		if err != nil {
			return 0, err
		}
		if changed {
			merged++
		}
	}
	return merged, s.insertNew(w, plain...)
}

// findPlain marks the arrivals that only have to be inserted, as nearly all do
// in a restore: each is new, the first of its key, and in no doubt.
func (w writer) findPlain(arrivals []arrival) ([]bool, error) {
	rows := rowsOf(arrivals)
	keys, err := w.takenKeys(rows)
	if err != nil {
		return nil, err
	}
	stampIsTaken, err := w.takenStamps(rows)
	if err != nil {
		return nil, err
	}
	isPlain := make([]bool, len(rows))
	for i, r := range rows {
		keyWasFree := keys.take(r)
		isPlain[i] = keyWasFree && !stampIsTaken[r.Stamp] && r.Doubt.IsZero()
		stampIsTaken[r.Stamp] = true
	}
	return isPlain, nil
}

func rowsOf(arrivals []arrival) []*row {
	rows := make([]*row, len(arrivals))
	for i, in := range arrivals {
		rows[i] = in.row
	}
	return rows
}

func (s *backupStore) merge(w writer, in arrival) (changed bool, err error) {
	own, err := findRow(w.Conn, "WHERE stamp = ?", in.Stamp)
	if err != nil {
		return false, err
	}
	k := ranker{writer: w, version: s.typeOf(in.Queue).version}
	if own == nil {
		return true, s.mergeNew(k, in)
	}
	if own.Queue != in.Queue || !asStored(writable(own.Created)).Equal(in.Created) {
		return false, fmt.Errorf("another entry already has the stamp %d", in.Stamp)
	}
	s.inBackup.add(own.ID)

	r := s.combine(own, in, w.now)
	if r == nil {
		return false, nil
	}
	if err := w.overwrite(r); err != nil {
		return false, err
	}
	return true, k.rankMoved(r)
}

func (s *backupStore) insertNew(w writer, arrivals ...arrival) error {
	for _, in := range arrivals {
		s.setAsideIfDamaged(in)
	}
	if err := w.insert(rowsOf(arrivals)...); err != nil {
		return err
	}
	for _, in := range arrivals {
		s.inBackup.add(in.ID)
	}
	return nil
}

func (s *backupStore) mergeNew(k ranker, in arrival) error {
	if err := s.insertNew(k.writer, in); err != nil {
		return err
	}
	k.isUnrelated = func(stored *row) bool { return !s.inBackup.has(stored.ID) }
	return k.rankMoved(in.row)
}

// setAsideIfDamaged rejects a pending entry that was exported with a damaged
// payload, so that it is kept and shown, but sent only if a person asks.
func (s *backupStore) setAsideIfDamaged(in arrival) {
	// What is not JSON is held as unreadable anyway.
	if !in.markedDamaged || !in.State.Pending() || !json.Valid(in.Payload) {
		return
	}
	if err := s.checkPayload(in.row); err != nil {
		in.setOutcome(Reject(ReasonUnreadable, "it was damaged before it was backed up: "+err.Error()), time.Time{})
	}
}

// combine returns what to store of two copies of one entry, or nil to leave own as it is.
func (s *backupStore) combine(own *row, in arrival, now time.Time) *row {
	ownIsDamaged := !bytes.Equal(own.Payload, in.Payload) && s.checkPayload(own) != nil
	if !supplants(in.row, own, now) {
		if ownIsDamaged && !in.markedDamaged {
			return mended(own, in.row)
		}
		return nil
	}

	in.ID = own.ID
	onlyOwnIsSound := in.markedDamaged && !ownIsDamaged
	if onlyOwnIsSound || own.Version > in.Version {
		in.copyMessage(own)
	}
	s.setAsideIfDamaged(in)
	// A time that has proved wrong stays forgotten.
	if own.At.IsZero() && in.Key == own.Key {
		in.At = time.Time{}
	}
	return in.row
}

// mended returns a damaged entry with the message of its sound copy.
func mended(damaged, sound *row) *row {
	damaged.copyMessage(sound)
	if damaged.State.Pending() {
		damaged.setState(Queued)
	}
	return damaged
}

func (r *row) copyMessage(from *row) {
	r.Key = from.Key
	r.Version = from.Version
	r.Payload = from.Payload
}

// supplants reports whether the imported copy of an entry is a later state of it than our own.
func supplants(imported, own *row, now time.Time) bool {
	if (imported.State == Delivered) != (own.State == Delivered) {
		return imported.State == Delivered
	}
	if own.Version > imported.Version {
		return false
	}
	importedIsAhead := clock.Ahead(time.UnixMicro(imported.lastChange()), now)
	ownIsAhead := clock.Ahead(time.UnixMicro(own.lastChange()), now)
	if importedIsAhead != ownIsAhead {
		// One of the times proves nothing, so the states have to tell.
		return progress[imported.State] > progress[own.State]
	}
	return imported.lastChange() > own.lastChange()
}

// idSet is a set of IDs that takes about a bit for each, where they lie close together.
type idSet map[int64]uint64

func (s idSet) add(id int64) { s[id/64] |= 1 << (id & 63) }

func (s idSet) has(id int64) bool { return s[id/64]&(1<<(id&63)) != 0 }
