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
	isTaken, err := w.storedKeys(rows)
	if err != nil {
		return err
	}
	var firsts []*row // rows that are the first of their keys need no ranking, so they go in together
	for _, r := range rows {
		key := queueKey{queue: r.Queue, key: r.Key}
		if !isTaken[key] {
			isTaken[key] = true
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

type queueKey struct{ queue, key string }

// storedKeys returns those of the rows' keys that have entries.
func (w writer) storedKeys(rows []*row) (map[queueKey]bool, error) {
	keysByQueue := map[string][]string{}
	for _, r := range rows {
		keysByQueue[r.Queue] = append(keysByQueue[r.Queue], r.Key)
	}
	stored := make(map[queueKey]bool, len(rows))
	for queue, keys := range keysByQueue {
		found, err := sqlite.All(w.Conn, scanValue[string], `SELECT value FROM json_each(?1)
			WHERE EXISTS (SELECT 1 FROM entries INDEXED BY by_key WHERE queue = ?2 AND entries.key = value)`,
			jsonArray(keys), queue)
		if err != nil {
			return nil, err
		}
		for _, key := range found {
			stored[queueKey{queue: queue, key: key}] = true
		}
	}
	return stored, nil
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
