package daemon

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/backoff"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// dailyBackoff's first wait, even with its jitter, outlasts the hour for which a listing is cached.
var dailyBackoff = backoff.Policy{First: 82 * time.Minute, Max: 8 * time.Hour}

// dailyDownload is the job of --daily.
type dailyDownload struct {
	*Daemon
	download *app.Daily

	today    puzzle.Date
	due      time.Time
	failures int
}

func (d *Daemon) newDailyDownload() *dailyDownload {
	return &dailyDownload{Daemon: d, download: d.App.Puzzles.Daily(), today: puzzle.DateOf(d.App.Now())}
}

func (d *dailyDownload) step(ctx context.Context) error {
	now := d.App.Now()
	if today := puzzle.DateOf(now); today != d.today {
		d.beginDay(today)
	}
	if !now.Before(d.due) {
		d.fetch(ctx, now)
	}
	if d.due.Before(d.today.End()) {
		return d.sleepToward(ctx, d.due)
	}
	return d.sleepToward(ctx, d.today.End())
}

// beginDay picks a minute soon after midnight, so that daemons do not all ask at once.
func (d *dailyDownload) beginDay(today puzzle.Date) {
	d.today = today
	d.failures = 0
	d.due = today.Start().Add(time.Minute + rand.N(9*time.Minute))
}

func (d *dailyDownload) fetch(ctx context.Context, now time.Time) {
	err := d.download.Fetch(ctx)
	if err == nil || ctx.Err() != nil {
		d.due = d.today.End()
		return
	}
	d.failures++
	d.due = now.Add(dailyBackoff.Wait(d.failures))
	d.log.Warn("today's mini is not stored yet", "kind", miniwatch.KindOf(err), "error", err, "retry", d.due)
}
