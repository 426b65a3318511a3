package outbox

import (
	"context"
	"fmt"
	"slices"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// maxChangedKeys is where reading keys one by one stops being cheaper than reading all.
const maxChangedKeys = 500

// Mark is a point in a store's history. Keep it as it is; its zero value is before all.
type Mark string

// Changes tells the keeper of a summary what to read again.
type Changes struct {
	// Keys are those whose entry under [SelectLatest] may be another, or gone. A delivery is no change.
	Keys []string
	// All says that any key may have changed: the mark is zero or not of this
	// file, entries were purged, or there are too many keys to name.
	All bool
	// Mark is the present, to pass to the next call.
	Mark Mark
}

// Changes returns what has changed in a group, or in all if group is "", since
// an earlier call. Its time grows only with what the store has been through
// since. Call it before reading the entries, so that no change is missed.
func (q *Queue[T]) Changes(ctx context.Context, group string, since Mark) (Changes, error) {
	if err := q.checkCall(ctx); err != nil {
		return Changes{}, err
	}
	var changes Changes
	err := q.store.db.Snapshot(ctx, func(c *sqlite.Conn) error {
		present, err := readPosition(c)
		if err != nil {
			return err
		}
		changes.Mark = present.mark()
		changes.Keys, changes.All, err = q.changedKeys(c, group, since)
		return err
	})
	if err != nil {
		return Changes{}, err
	}
	return changes, nil
}

func (q *Queue[T]) changedKeys(c *sqlite.Conn, group string, since Mark) (keys []string, all bool, err error) {
	from, isOurs, err := findPosition(c, since)
	if err != nil || !isOurs {
		return nil, true, err
	}
	purged, err := exists(c, "SELECT 1 FROM changes WHERE id > ? AND queue = ? AND key IS NULL", from.changeID, q.name)
	if err != nil || purged {
		return nil, true, err
	}
	keys, err = sqlite.All(c, scanValue[string], `SELECT DISTINCT key FROM (
			SELECT queue, grp, key FROM entries NOT INDEXED WHERE id > ?1
			UNION ALL SELECT queue, grp, key FROM changes WHERE id > ?2
		) WHERE queue = ?3 AND (?4 = '' OR grp = ?4) LIMIT ?5`,
		from.entryID, from.changeID, q.name, group, maxChangedKeys+1)
	if err != nil || len(keys) > maxChangedKeys {
		return nil, true, err
	}
	slices.Sort(keys)
	return keys, false, nil
}

// noteAllChanged replaces a queue's changes with one that stands for every key.
func (w writer) noteAllChanged(queue string) error {
	if err := w.Exec("DELETE FROM changes WHERE queue = ?", queue); err != nil {
		return err
	}
	return w.Exec("INSERT INTO changes (queue) VALUES (?)", queue)
}

// position is what a [Mark] says: the newest entry and the newest change. The
// stamp and the nonce tell them from rows of the same IDs in another file.
type position struct {
	entryID  int64
	stamp    int64
	changeID int64
	nonce    int64
}

const markFormat = "%d/%d/%d/%d"

func (p position) mark() Mark {
	return Mark(fmt.Sprintf(markFormat, p.entryID, p.stamp, p.changeID, p.nonce))
}

func readPosition(c *sqlite.Conn) (position, error) {
	var p position
	err := c.Row(`SELECT coalesce(entries.id, 0), coalesce(stamp, 0), changes.id, nonce
		FROM changes LEFT JOIN entries ON entries.id = (SELECT max(id) FROM entries)
		ORDER BY changes.id DESC LIMIT 1`).Scan(&p.entryID, &p.stamp, &p.changeID, &p.nonce)
	return p, err
}

// findPosition reads mark, and reports whether it is in this file's history.
func findPosition(c *sqlite.Conn, mark Mark) (p position, found bool, err error) {
	if _, err := fmt.Sscanf(string(mark), markFormat, &p.entryID, &p.stamp, &p.changeID, &p.nonce); err != nil {
		return position{}, false, nil
	}
	found, err = exists(c, `SELECT 1 FROM changes WHERE id = ?3 AND nonce = ?4
		AND (?1 = 0 OR EXISTS (SELECT 1 FROM entries WHERE id = ?1 AND stamp = ?2))`,
		p.entryID, p.stamp, p.changeID, p.nonce)
	return p, found, err
}
