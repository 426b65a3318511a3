package outbox

import (
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

const (
	ofKey    = "INDEXED BY by_key WHERE queue = ? AND key = ? "
	bestOnly = " ORDER BY at DESC, stamp DESC LIMIT 1"
	// isCompeting marks the entries that can win their key.
	isCompeting = "state != 'superseded' AND state != 'dropped'"
)

func (r *row) competes() bool { return r.State != Superseded && r.State != Dropped }

// outranks is the order of bestOnly: the later time, and on a tie the later submission.
func (r *row) outranks(other *row) bool {
	if r.At.Equal(other.At) {
		return r.Stamp > other.Stamp
	}
	return sqlite.Micros(r.At) > sqlite.Micros(other.At)
}

// correctsTimeOf reports whether r was submitted after an entry whose time was
// ahead of the clock. That stays true when the clock has passed the time.
func (r *row) correctsTimeOf(other *row, now time.Time) bool {
	if r.Stamp < other.Stamp {
		return false
	}
	return clock.Ahead(other.At, now) || clock.Ahead(other.At, r.Created) || clock.Ahead(other.At, other.Created)
}

// winnerOf returns the best of the entries that compete for r's key, or nil.
func (w writer) winnerOf(r *row) (*row, error) {
	return findRow(w.Conn, ofKey+"AND "+isCompeting+bestOnly, r.Queue, r.Key)
}

// latestOf returns the entry of r's key that the server has or is to get, or nil.
// It is the winner, unless the server rejected that.
func (w writer) latestOf(r *row) (*row, error) {
	return findRow(w.Conn, ofKey+"AND "+isCurrent+bestOnly, r.Queue, r.Key)
}

// ranker settles which entry wins a key.
type ranker struct {
	writer
	// version is the highest payload version that may be superseded.
	version int
	// isUnrelated, if set, reports that a stored entry was submitted in another
	// data directory than the one being ranked, so that two clocks made their stamps.
	isUnrelated func(stored *row) bool
}

// rank sets r, which was just stored, against the others of its key, and supersedes the loser.
func (k ranker) rank(r *row) error {
	for r.competes() {
		decided, err := k.compete(r)
		if err != nil {
			return err
		}
		if decided {
			break
		}
	}
	return k.scheduleResend(r)
}

// compete sets r against the best other entry. If the better of the two owes
// that to a wrong clock, it loses its time instead, and nothing is decided yet.
func (k ranker) compete(r *row) (decided bool, err error) {
	other, err := findRow(k.Conn, ofKey+"AND id != ? AND "+isCompeting+bestOnly, r.Queue, r.Key, r.ID)
	if err != nil || other == nil {
		return true, err
	}
	winner, loser := r, other
	if other.outranks(r) {
		winner, loser = other, r
	}
	unrelated := k.isUnrelated != nil && k.isUnrelated(other)
	if k.winsByWrongClock(winner, loser, unrelated) {
		return false, k.forgetTime(winner)
	}
	return true, k.retire(loser)
}

func (k ranker) winsByWrongClock(winner, loser *row, unrelated bool) bool {
	if winner.At.Equal(loser.At) || winner.At.IsZero() {
		return false
	}
	if loser.correctsTimeOf(winner, k.now) {
		return true
	}
	// A fast clock also made the winner's stamp, which then does not show that it came later.
	onlyWinnerIsAhead := clock.Ahead(winner.Created, k.now) && !clock.Ahead(loser.Created, k.now)
	return unrelated && onlyWinnerIsAhead && clock.Ahead(winner.At, k.now)
}

// forgetTime makes r lose for good, even when the clock has passed its time.
func (k ranker) forgetTime(r *row) error {
	r.At = time.Time{}
	if r.State == Delivered {
		r.noteLanded(k.now)
	}
	if err := k.saveMessage(r); err != nil {
		return err
	}
	return k.retire(r)
}

// retire sees to it that an entry which has lost its key is not sent.
func (k ranker) retire(r *row) error {
	switch {
	case r.Version > k.version:
		return nil // a sender that knows its version will do this
	case r.awaitsResend():
		r.setState(Delivered)
	case r.State == Delivered:
		return nil
	default:
		r.setState(Superseded)
	}
	return k.saveState(r)
}

// retireRepeat supersedes the pending winner of r's key if it only repeats the
// delivered entry before it, as can happen when an entry comes from elsewhere.
func (k ranker) retireRepeat(r *row) error {
	winner, err := k.winnerOf(r)
	if err != nil || winner == nil || !winner.State.Pending() {
		return err
	}
	previous, err := findRow(k.Conn, ofKey+"AND (at, stamp) < (?, ?)"+bestOnly,
		r.Queue, r.Key, sqlite.Micros(winner.At), winner.Stamp)
	if err != nil || previous == nil {
		return err
	}
	if previous.State != Delivered || !winner.sameMessage(previous) {
		return nil
	}
	if err := k.retire(winner); err != nil {
		return err
	}
	return k.scheduleResend(r)
}

// rankMoved is rank for an entry that came from another key or another store.
func (k ranker) rankMoved(r *row) error {
	if err := k.rank(r); err != nil {
		return err
	}
	return k.retireRepeat(r)
}
