package daemon

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/backoff"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/watch"
)

const day = 24 * time.Hour

// jobBackoff keeps a damaged store from filling the log.
var jobBackoff = backoff.Policy{First: time.Minute, Max: 15 * time.Minute}

// A job's step does one round of its work, and then waits for the next round.
type job struct {
	name string
	step func(context.Context) error
}

func (d *Daemon) jobs() []job {
	jobs := []job{
		{name: "results", step: (&delivery{Daemon: d}).step},
		{name: "housekeeping", step: d.housekeep},
	}
	for _, watched := range d.App.Watches.Selected() {
		jobs = append(jobs, job{name: watched.Name() + " checks", step: watched.RunOnSchedule})
		if watched.Reports() {
			jobs = append(jobs, job{name: watched.Name() + " reports", step: d.deliverReports(watched)})
		}
		if watched.Name() == canary.CrosshareWatch {
			jobs = append(jobs, job{name: "drift", step: (&driftCheck{Daemon: d, crosshare: watched}).step})
		}
	}
	if d.config.Daily {
		jobs = append(jobs, job{name: "daily", step: d.newDailyDownload().step})
	}
	return jobs
}

// RunJobs runs the jobs until ctx ends.
func (d *Daemon) RunJobs(ctx context.Context) {
	var running sync.WaitGroup
	for _, each := range d.jobs() {
		running.Go(func() { d.repeat(ctx, each) })
	}
	running.Wait()
}

func (d *Daemon) repeat(ctx context.Context, j job) {
	failures := 0
	for {
		err := j.stepSafely(ctx)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			failures = 0
			continue
		}
		failures++
		d.log.Error("a job failed, and will run again", "job", j.name, "error", err)
		_ = clock.Sleep(ctx, jobBackoff.Wait(failures))
	}
}

func (j job) stepSafely(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return j.step(ctx)
}

// nap is the longest that a job sleeps, since one long timer would miss a suspend or a clock jump.
func (d *Daemon) nap() time.Duration { return max(d.config.Poll, time.Minute) }

func (d *Daemon) sleepToward(ctx context.Context, at time.Time) error {
	return clock.Sleep(ctx, min(at.Sub(d.App.Now()), d.nap()))
}

func (d *Daemon) elapsed(gap time.Duration, since time.Time) bool {
	return clock.Elapsed(d.App.Now(), since, gap)
}

func (d *Daemon) deliverReports(watched *watch.Watch) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := watched.FlushReports(ctx); err != nil {
			return err
		}
		return watched.WaitForReports(ctx, d.config.Poll)
	}
}

func (d *Daemon) housekeep(ctx context.Context) error {
	last, err := d.App.Housekeeper.Last(ctx)
	if err != nil {
		return err
	}
	if d.elapsed(day, last.LastRunAt) {
		return d.App.Housekeeper.Purge(ctx)
	}
	return d.sleepToward(ctx, last.LastRunAt.Add(day))
}
