package canary

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// Brief is as much of a [Run] as a timeline needs.
type Brief struct {
	ID          string
	StartedAt   time.Time
	Status      Status
	Unconfirmed bool
}

// Outline returns all of a watch's runs in the order that they were recorded.
// It is far cheaper than reading the runs whole.
func (h *History) Outline(ctx context.Context, watch string) (briefs []Brief, err error) {
	// Only a run that did not pass has to be opened, to tell degraded from fail.
	const query = `SELECT id, started, outcome = 'unconfirmed',
			CASE outcome WHEN 'pass' THEN 'pass' ELSE CAST(doc AS TEXT) ->> 'status' END
		FROM runs WHERE watch = ? ORDER BY stamp`
	err = h.db().Snapshot(ctx, func(c *sqlite.Conn) error {
		briefs, err = sqlite.All(c, scanBrief, query, watch)
		return err
	})
	return briefs, err
}

func scanBrief(row sqlite.Row) (Brief, error) {
	var brief Brief
	err := row.Scan(&brief.ID, sqlite.Time(&brief.StartedAt), &brief.Unconfirmed, (*string)(&brief.Status))
	return brief, err
}
