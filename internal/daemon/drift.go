package daemon

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/watch"
)

// driftGap is the least time between two checks that downloads set off.
const driftGap = time.Hour

// driftCheck is the job that runs the canary when a download meets something new, or is refused.
type driftCheck struct {
	*Daemon
	crosshare *watch.Watch
	checkedAt time.Time
}

func (d *driftCheck) step(ctx context.Context) error {
	needed, err := d.waitForDrift(ctx)
	if err != nil || !needed {
		return err
	}
	if !d.elapsed(driftGap, d.checkedAt) {
		return nil
	}
	d.checkedAt = d.App.Now()
	return d.crosshare.Recheck(ctx)
}

func (d *driftCheck) waitForDrift(ctx context.Context) (bool, error) {
	drift, err := d.App.Puzzles.Drift(ctx)
	if err != nil {
		return false, err
	}
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case <-drift:
		return true, nil
	case <-time.After(d.nap()):
		// Another process's download may have been refused.
		return d.App.Status.DownloadsRefused(ctx)
	}
}
