package daemon

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const day = 24 * time.Hour

// A step does one round of a job, and waits for the next.
type step func(context.Context) error

// RunJobs runs the jobs until ctx ends.
func (d *Daemon) RunJobs(ctx context.Context) {
	jobs := map[string]step{"results": d.deliverResults(), "drift": d.checkOnDrift(), "housekeeping": d.housekeep()}
	if d.App.Reports() {
		jobs["alerts"] = d.deliverAlerts
	}
	if d.config.Daily {
		jobs["daily"] = d.downloadDaily()
	}
	var running sync.WaitGroup
	running.Go(func() { d.monitor.Watch(ctx) })
	for name, job := range jobs {
		running.Go(func() {
			for ctx.Err() == nil {
				if err := job.safely(ctx); err != nil && ctx.Err() == nil {
					d.log.Error("a job failed, and will run again", "job", name, "error", err)
					sleep(ctx, time.Minute)
				}
			}
		})
	}
	running.Wait()
}

func (s step) safely(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return s(ctx)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// sleepToward naps, since one long timer would miss a suspend or a clock jump.
func (d *Daemon) sleepToward(ctx context.Context, at time.Time) {
	sleep(ctx, min(at.Sub(d.App.Now()), max(d.config.Poll, time.Minute)))
}

// elapsed is also true if the clock has jumped back by as much.
func (d *Daemon) elapsed(gap time.Duration, since time.Time) bool {
	return d.App.Now().Sub(since).Abs() >= gap
}

func (d *Daemon) deliverAlerts(ctx context.Context) error {
	if err := d.App.FlushAlerts(ctx); err != nil {
		return err
	}
	return d.App.WaitForAlerts(ctx, d.config.Poll)
}

func (d *Daemon) deliverResults() step {
	var (
		asked                []puzzle.Date
		askedAt, standingsAt time.Time
		standingsDue         bool
	)
	return func(ctx context.Context) error {
		delivered, err := d.boards.Flush(ctx)
		if err != nil {
			return err
		}
		if delivered > 0 {
			standingsDue = true
			d.log.Info("delivered results", "count", delivered)
		}
		dates, err := d.boards.Resolve(ctx)
		if err != nil {
			return err
		}
		if d.elapsed(time.Hour, askedAt) || slices.ContainsFunc(dates, func(date puzzle.Date) bool { return !slices.Contains(asked, date) }) {
			if asked, askedAt = dates, d.App.Now(); d.App.FindIDs(ctx, dates) {
				if _, err := d.boards.Resolve(ctx); err != nil {
					return err
				}
			}
		}
		// This keeps the status page's standings, and lets "update needed" clear with nothing queued.
		if d.elapsed(6*time.Hour, standingsAt) || standingsDue && d.elapsed(time.Minute, standingsAt) {
			standingsAt, standingsDue = d.App.Now(), false
			d.refreshStandings(ctx)
		}
		return d.boards.Queue().Wait(ctx, d.config.Poll)
	}
}

func (d *Daemon) refreshStandings(ctx context.Context) {
	for _, player := range d.boards.Players() {
		if _, err := d.boards.Standings(ctx, player); err != nil && ctx.Err() == nil {
			if d.log.Warn("standings were not refreshed", "player", player, "error", err); miniwatch.ProblemOf(err).Kind == scraper.Unreachable {
				return
			}
		}
	}
}

// checkOnDrift runs the canary when a download meets something new. A canary
// that is failing already has its own extra checks.
func (d *Daemon) checkOnDrift() step {
	var checkedAt time.Time
	return func(ctx context.Context) error {
		select {
		case <-ctx.Done():
			return nil
		case <-d.archive.Drift():
		}
		state, err := d.monitor.History.State(ctx)
		if err != nil || state.Last.Status != canary.Pass || !d.elapsed(time.Hour, checkedAt) {
			return err
		}
		checkedAt = d.App.Now()
		_, err = d.monitor.Run(ctx, canary.Extra)
		return err
	}
}

func (d *Daemon) housekeep() step {
	last := d.App.LastHousekeeping().LastRunAt
	return func(ctx context.Context) error {
		if d.elapsed(day, last) {
			if err := d.App.Housekeep(ctx); err != nil {
				return err
			}
			last = d.App.Now()
		}
		d.sleepToward(ctx, last.Add(day))
		return nil
	}
}

func (d *Daemon) downloadDaily() step {
	var (
		download = app.Daily{App: d.App}
		serving  = puzzle.DateOf(d.App.Now())
		due      time.Time
		tries    int
	)
	return func(ctx context.Context) error {
		now := d.App.Now()
		if today := puzzle.DateOf(now); today != serving {
			serving, tries, due = today, 0, today.Start().Add(time.Minute+rand.N(9*time.Minute))
		}
		if !now.Before(due) {
			due = serving.End()
			if err := download.Fetch(ctx); err != nil && ctx.Err() == nil {
				// The first wait outlasts the listing's cache time.
				due, tries = now.Add(time.Hour<<min(tries, 3)+time.Minute+rand.N(5*time.Minute)), tries+1
				d.log.Warn("today's mini is not stored yet", "kind", miniwatch.ProblemOf(err).Kind, "error", err, "retry", due)
			}
		}
		d.sleepToward(ctx, slices.MinFunc([]time.Time{due, serving.End()}, time.Time.Compare))
		return nil
	}
}
