package app

import (
	"context"
	"errors"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/state"
)

// Housekeeper purges what has grown old.
type Housekeeper struct {
	dir     *DataDir
	watches *Watches
	now     func() time.Time
}

// Housekeeping is the last purge.
type Housekeeping struct {
	LastRunAt    time.Time `json:"lastRunAt,omitzero"`
	PurgedRuns   int       `json:"purgedRuns"`
	PurgedAlerts int       `json:"purgedAlerts"`
}

func (h *Housekeeper) record() state.Value[Housekeeping] {
	return state.Value[Housekeeping]{Store: h.dir.state, Key: "housekeeping"}
}

// Last is zero if there has been no purge.
func (h *Housekeeper) Last(ctx context.Context) (Housekeeping, error) { return h.record().Load(ctx) }

// Purge deletes canary runs and delivered reports that are over a year old, and
// the temporary files that a kill left. A store that fails does not stop the rest.
func (h *Housekeeper) Purge(ctx context.Context) error {
	done := Housekeeping{LastRunAt: h.now()}
	cutoff := done.LastRunAt.AddDate(-1, 0, 0)
	disk.RemoveAbandoned(h.dir.root)
	disk.RemoveAbandoned(h.dir.Path("boards"))

	var runsErr, alertsErr error
	done.PurgedRuns, runsErr = h.purgeRuns(ctx, cutoff)
	done.PurgedAlerts, alertsErr = h.purgeAlerts(ctx, cutoff)
	if err := errors.Join(runsErr, alertsErr); err != nil {
		return err
	}
	return h.record().Save(ctx, done)
}

func (h *Housekeeper) purgeRuns(ctx context.Context, cutoff time.Time) (int, error) {
	history, err := h.dir.history.Get(ctx)
	if err != nil {
		return 0, err
	}
	return history.Purge(ctx, cutoff)
}

func (h *Housekeeper) purgeAlerts(ctx context.Context, cutoff time.Time) (total int, err error) {
	for _, each := range h.watches.all {
		purged, err := each.PurgeReports(ctx, cutoff)
		if err != nil {
			return total, err
		}
		total += purged
	}
	return total, nil
}
