package outbox

import (
	"strconv"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// addAll stores newly submitted rows. One that repeats a stored entry is replaced by that.
func (w writer) addAll(rows []*row) error {
	if err := w.stamp(rows); err != nil {
		return err
	}
	keys, err := w.takenKeys(rows)
	if err != nil {
		return err
	}
	var firsts []*row // the first entry of a key needs no ranking, so these go in together
	for _, r := range rows {
		wasFree := keys.take(r)
		if wasFree {
			firsts = append(firsts, r)
			continue
		}
		if err := w.insert(firsts...); err != nil {
			return err
		}
		firsts = nil
		if err := w.addToKey(r); err != nil {
			return err
		}
	}
	return w.insert(firsts...)
}

// stamp gives each row its place among submissions, and a key if it has none.
func (w writer) stamp(rows []*row) error {
	var last int64
	if err := w.Row("SELECT coalesce(max(stamp), 0) FROM entries").Scan(&last); err != nil {
		return err
	}
	for _, r := range rows {
		last = sqlite.NextStamp(last)
		r.Stamp = last
		if r.Key == "" {
			r.Key = "#" + strconv.FormatInt(last, 10)
		}
	}
	return nil
}

// addToKey stores a row whose key has entries already.
func (w writer) addToKey(r *row) error {
	twin, err := w.twinOf(r)
	if err != nil {
		return err
	}
	if twin != nil {
		*r = *twin
		return nil
	}
	if err := w.insert(r); err != nil {
		return err
	}
	return ranker{writer: w, version: r.Version}.rank(r)
}

// twinOf returns the stored entry that makes r needless, or nil.
func (w writer) twinOf(r *row) (*row, error) {
	winner, err := w.winnerOf(r)
	if err != nil || winner == nil {
		return nil, err
	}
	if winner.outranks(r) && !r.correctsTimeOf(winner, w.now) {
		return findRow(w.Conn, ofKey+"AND at = ? AND payload IN (?, ?) AND state != 'dropped'"+bestOnly,
			r.Queue, r.Key, sqlite.Micros(r.At), r.Payload, text.JSON(r.Payload))
	}
	if !r.sameMessage(winner) {
		return nil, nil
	}
	if winner.State != Delivered {
		return winner, nil
	}
	// If another entry may have overwritten it on the server, it is worth sending again.
	doubt, err := w.doubtOver(winner)
	if err != nil || !doubt.IsZero() {
		return nil, err
	}
	return winner, nil
}
