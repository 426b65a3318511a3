package app

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/disk"
)

// Housekeeping is the last purge.
type Housekeeping struct {
	LastRunAt    time.Time `json:"lastRunAt,omitzero"`
	PurgedRuns   int       `json:"purgedRuns"`
	PurgedAlerts int       `json:"purgedAlerts"`
}

// LastHousekeeping is zero if there has been none.
func (a *App) LastHousekeeping() Housekeeping {
	last, _ := disk.Load[Housekeeping](a.path("housekeeping.json")) // the next purge rewrites a damaged one
	return last
}

// Housekeep purges canary runs and delivered alerts that are over a year old.
func (a *App) Housekeep(ctx context.Context) error {
	monitor, err := a.Monitor(ctx)
	if err != nil {
		return err
	}
	queues, err := a.openQueues(ctx)
	if err != nil {
		return err
	}
	done := Housekeeping{LastRunAt: a.Now()}
	cutoff := done.LastRunAt.AddDate(-1, 0, 0)
	if done.PurgedRuns, err = monitor.History.Purge(ctx, cutoff); err != nil {
		return err
	}
	if done.PurgedAlerts, err = queues.alerts.Purge(ctx, cutoff); err != nil {
		return err
	}
	return disk.Store(a.path("housekeeping.json"), done)
}
