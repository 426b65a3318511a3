package outbox

import (
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// DoubtPeriod is how long after an attempt with an unknown outcome the server
// may still act on it. If another entry wins that key and is delivered sooner,
// it is sent once more when the period is over.
const DoubtPeriod = 5 * time.Minute

// noteMayLand records an attempt of r that ended at now with an unknown outcome.
func (r *row) noteMayLand(now time.Time) {
	r.Doubt = now.Add(DoubtPeriod)
}

// noteLanded records that r reached the server, perhaps after the entry that beats it.
func (r *row) noteLanded(now time.Time) {
	if r.Doubt.Before(now) {
		r.Doubt = now
	}
}

// doubtOver returns the time until which another entry of r's key may overwrite
// r on the server. It is zero if none may have done so.
func (w writer) doubtOver(r *row) (time.Time, error) {
	var until time.Time
	err := w.Row(`SELECT max(doubt) FROM entries INDEXED BY in_doubt
		WHERE queue = ? AND key = ? AND doubt > 0 AND id != ?`, r.Queue, r.Key, r.ID).Scan(sqlite.Time(&until))
	return until, err
}

// scheduleResend makes the latest entry of r's key due again, if it is
// delivered and another may have overwritten it. Call it after any change to a key.
func (w writer) scheduleResend(r *row) error {
	inDoubt, err := w.isInDoubt(r)
	if err != nil || !inDoubt {
		return err
	}
	// A doubt that was noted under a fast clock lasts no longer than a new one.
	err = w.Exec(`UPDATE entries INDEXED BY in_doubt SET doubt = ?3
		WHERE queue = ?1 AND key = ?2 AND doubt > 0 AND doubt > ?3`,
		r.Queue, r.Key, sqlite.Micros(w.now.Add(DoubtPeriod)))
	if err != nil {
		return err
	}

	latest, err := w.latestOf(r)
	if err != nil || latest == nil || latest.State != Delivered {
		return err
	}
	until, err := w.doubtOver(latest)
	if err != nil || !until.After(latest.Due) {
		return err
	}
	latest.Due = until
	return w.saveState(latest)
}

func (w writer) isInDoubt(r *row) (bool, error) {
	return exists(w.Conn, "SELECT 1 FROM entries INDEXED BY in_doubt WHERE queue = ? AND key = ? AND doubt > 0",
		r.Queue, r.Key)
}

// endDoubts forgets the doubts of r's key that had passed when an attempt
// began which the server then answered.
func (w writer) endDoubts(r *row, began time.Time) error {
	return w.Exec(`UPDATE entries INDEXED BY in_doubt SET doubt = 0, revision = max(revision, updated) + 1
		WHERE queue = ? AND key = ? AND doubt > 0 AND doubt <= ?`, r.Queue, r.Key, sqlite.Micros(began))
}
