package canary

import (
	"context"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// MaxEvidence is the most bytes of evidence that a [History] keeps. Beyond it
// the evidence of the oldest failures goes first.
const MaxEvidence = 64 << 20

// selectKeeper finds the run that holds the evidence for the run with the id ?1,
// whose diagnosis is ?2: itself, or the first of the same incident with that diagnosis.
const selectKeeper = `
SELECT keeper.id FROM runs AS run
JOIN evidence ON evidence.watch = run.watch AND evidence.diagnosis = ?2 AND evidence.stamp <= run.stamp
JOIN runs AS keeper ON keeper.stamp = evidence.stamp
WHERE run.id = ?1 AND NOT EXISTS (
	SELECT 1 FROM runs
	WHERE watch = run.watch AND outcome = 'pass' AND stamp > evidence.stamp AND stamp <= run.stamp)`

// trimEvidence counts sizes from the most wanted evidence to the least, and deletes what is past ?.
const trimEvidence = `
DELETE FROM evidence WHERE stamp IN (
	SELECT stamp FROM (
		SELECT stamp, sum(length(recording)) OVER (ORDER BY diagnosis != '', stamp DESC) AS total FROM evidence)
	WHERE total > ?)`

// keepEvidence stores the responses of a run that has just been inserted, if
// it is a pass or the first of its diagnosis.
func keepEvidence(c *sqlite.Conn, stamp int64, run Run) error {
	if run.Evidence == nil {
		return nil
	}
	keeper, err := findKeeper(c, run)
	if err != nil || keeper != "" {
		return err
	}
	recording, err := run.Evidence.MarshalBinary()
	if err != nil {
		return err
	}
	if run.Status == Pass {
		if err := c.Exec("DELETE FROM evidence WHERE watch = ? AND diagnosis = ''", run.Watch); err != nil {
			return err
		}
	}
	const insert = "INSERT INTO evidence (stamp, watch, diagnosis, recording) VALUES (?, ?, ?, ?)"
	if err := c.Exec(insert, stamp, run.Watch, run.evidenceKey(), recording); err != nil {
		return err
	}
	return c.Exec(trimEvidence, MaxEvidence)
}

// evidenceKey is equal for runs that one recording can stand for. It is "" only for a pass.
func (r Run) evidenceKey() string {
	if r.Status == Pass {
		return ""
	}
	return string(r.Status) + ": " + r.Diagnosis()
}

func findKeeper(c *sqlite.Conn, run Run) (id string, err error) {
	_, err = sqlite.Found(c.Row(selectKeeper, run.ID, run.evidenceKey()).Scan(&id))
	return id, err
}

// EvidenceKeeper returns the id of the run whose responses show what run found:
// its own, or that of the incident's first run with the same diagnosis. It
// returns "" if there is none, as for any pass but the last.
func (h *History) EvidenceKeeper(ctx context.Context, run Run) (id string, err error) {
	err = h.db().Read(ctx, func(c *sqlite.Conn) error {
		id, err = findKeeper(c, run)
		return err
	})
	return id, err
}

// Evidence returns the responses that are kept with a run. Its error matches
// [miniwatch.NotFound] if there are none.
func (h *History) Evidence(ctx context.Context, runID string) (*evidence.Recording, error) {
	recording, err := h.readEvidence(ctx, "stamp IN (SELECT stamp FROM runs WHERE id = ?)", runID)
	if err == nil && recording == nil {
		return nil, fail.New(miniwatch.NotFound, "the responses of that run are not kept: "+
			"only those of the last pass are, and of the first run of each diagnosis")
	}
	return recording, err
}

// Baseline returns the responses of a watch's last pass, or nil if none are kept.
func (h *History) Baseline(ctx context.Context, watch string) (*evidence.Recording, error) {
	return h.readEvidence(ctx, "watch = ? AND diagnosis = ''", watch)
}

func (h *History) readEvidence(ctx context.Context, condition, value string) (*evidence.Recording, error) {
	var stored []byte
	err := h.db().Read(ctx, func(c *sqlite.Conn) error {
		_, err := sqlite.Found(c.Row("SELECT recording FROM evidence WHERE "+condition, value).Scan(&stored))
		return err
	})
	if err != nil || stored == nil {
		return nil, err
	}
	recording := &evidence.Recording{}
	if err := recording.UnmarshalBinary(stored); err != nil {
		return nil, h.db().Damaged(err)
	}
	return recording, nil
}
