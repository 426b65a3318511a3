package outbox

import "github.com/miniwatch/miniwatch/internal/base/sqlite"

type queueKey struct{ queue, key string }

// keySet is keys that have an entry, or are about to get one.
type keySet map[queueKey]bool

// take adds r's key, and reports whether it was free.
func (s keySet) take(r *row) (wasFree bool) {
	key := queueKey{queue: r.Queue, key: r.Key}
	wasFree = !s[key]
	s[key] = true
	return wasFree
}

// takenKeys returns those of the rows' keys that have entries.
func (w writer) takenKeys(rows []*row) (keySet, error) {
	keysByQueue := map[string][]string{}
	for _, r := range rows {
		keysByQueue[r.Queue] = append(keysByQueue[r.Queue], r.Key)
	}
	stored := make(keySet, len(rows))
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

// takenStamps returns those of the rows' stamps that stored entries have.
func (w writer) takenStamps(rows []*row) (map[int64]bool, error) {
	stamps := make([]int64, len(rows))
	for i, r := range rows {
		stamps[i] = r.Stamp
	}
	found, err := sqlite.All(w.Conn, scanValue[int64],
		"SELECT stamp FROM entries WHERE stamp IN (SELECT value FROM json_each(?))", jsonArray(stamps))
	taken := make(map[int64]bool, len(rows))
	for _, stamp := range found {
		taken[stamp] = true
	}
	return taken, err
}
