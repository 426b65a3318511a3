package web

import (
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// failureKinds are the kinds that a run can fail with.
var failureKinds = []miniwatch.Kind{
	miniwatch.Unreachable, miniwatch.Refused, miniwatch.NotFound, miniwatch.Withheld, miniwatch.Markup,
	miniwatch.Corrupt, miniwatch.Stale, miniwatch.AppBroken, miniwatch.Internal,
}

var appStatuses = []canary.AppStatus{canary.Unaffected, canary.Impaired, canary.Broken, canary.Unknown}

// gauges are the figures of one scrape.
type gauges struct {
	*metrics.Set
	now time.Time
}

// gaugesOf leaves out a figure whose store cannot be read, since a zero would be a lie.
func gaugesOf(status app.KnownStatus, now time.Time) gauges {
	g := gauges{Set: metrics.NewSet(), now: now}
	for _, store := range app.Stores {
		g.flag(storeReadable, status.CanRead(store), label("store", store))
	}
	for _, watched := range status.Watches {
		g.addWatch(watched, status.CanRead(app.HistoryStore))
	}
	if status.Archive != nil {
		g.addArchive(*status.Archive)
	}
	if status.Outbox != nil {
		g.addQueue("results", status.Outbox.Stats)
		g.flag(updateNeeded, status.Outbox.UpdateNeeded)
	}
	if status.Housekeeping != nil {
		g.timestamp(housekeepingRun, status.Housekeeping.LastRunAt)
	}
	if status.CanRead(app.StateStore) {
		g.timestamp(tokenExpiry, latestTokenExpiry(status.Watches))
	}
	return g
}

func (g gauges) addWatch(watched app.KnownWatch, hasHistory bool) {
	name := label("watch", watched.Watch)
	for _, health := range watch.Healths {
		g.flag(canaryHealth, watched.Health == health, label("health", health), name)
	}
	// Without its history a watch knows only the runs that this process has made.
	if hasHistory || !watched.Last.StartedAt.IsZero() {
		g.addLastRun(watched.Last, name)
	}
	if hasHistory || !watched.LastPass.IsZero() {
		g.timestamp(canaryLastSuccess, watched.LastPass, name)
	}
	if watched.Alerts != nil {
		g.addQueue(watched.AlertQueue(), *watched.Alerts)
	}
}

func (g gauges) addLastRun(run canary.Run, watchName string) {
	g.timestamp(canaryLastRun, run.StartedAt, watchName)
	for _, kind := range failureKinds {
		g.flag(canaryFailure, run.Kind == kind, label("kind", kind), watchName)
	}
	for _, stage := range run.Stages {
		g.set(canaryStageTime, float64(stage.DurationMs)/1000, label("stage", stage.Name), watchName)
	}
	if run.App == nil {
		return
	}
	for _, status := range appStatuses {
		g.flag(canaryAppStatus, run.App.Status == status, label("status", status), watchName)
	}
}

func (g gauges) addArchive(stored archive.Summary) {
	g.set(archivePuzzles, float64(stored.Puzzles))
	blocked := stored.Blocked != nil
	refused := blocked && stored.Blocked.Kind == miniwatch.Refused
	g.flag(downloadsBlocked, refused, label("cause", "refused"))
	g.flag(downloadsBlocked, blocked && !refused, label("cause", "retry_after"))
}

func (g gauges) addQueue(name string, stats outbox.Stats) {
	queue := label("queue", name)
	counts := map[outbox.State]int{
		outbox.Queued:     stats.Queued,
		outbox.Held:       stats.Held,
		outbox.Rejected:   stats.Rejected,
		outbox.Superseded: stats.Superseded,
		outbox.Delivered:  stats.Delivered,
	}
	for state, count := range counts {
		g.set(outboxEntries, float64(count), queue, label("state", state))
	}
	var waited time.Duration
	if !stats.Oldest.IsZero() {
		waited = max(g.now.Sub(stats.Oldest), 0)
	}
	g.set(outboxOldestAge, waited.Seconds(), queue)
}

// latestTokenExpiry is that of the one token which all watches use. Some may not yet have seen it renewed.
func latestTokenExpiry(watches []app.KnownWatch) time.Time {
	var latest time.Time
	for _, watched := range watches {
		if watched.TokenExpiry.After(latest) {
			latest = watched.TokenExpiry
		}
	}
	return latest
}

func (g gauges) set(name metric, value float64, labels ...string) {
	g.GetOrCreateGauge(name.series(labels...), nil).Set(value)
}

func (g gauges) flag(name metric, on bool, labels ...string) {
	value := 0.0
	if on {
		value = 1
	}
	g.set(name, value, labels...)
}

// timestamp gives 0 for the zero time.
func (g gauges) timestamp(name metric, at time.Time, labels ...string) {
	g.set(name, float64(max(at.Unix(), 0)), labels...)
}
