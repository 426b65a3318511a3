package watch

import (
	"cmp"
	"context"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/issuer"
	"github.com/miniwatch/miniwatch/outbox"
)

// overdueAfter is how late a scheduled check may be.
const overdueAfter = 15 * time.Minute

// Health is a watch's state in a word.
type Health string

// The healths.
const (
	Healthy    Health = "healthy"
	Degraded   Health = "degraded"
	Failing    Health = "failing"
	Confirming Health = "confirming"
	Overdue    Health = "overdue"
	Unknown    Health = "unknown"
)

// Healths lists every [Health].
var Healths = []Health{Healthy, Degraded, Failing, Confirming, Overdue, Unknown}

// Status is the state of a watch and of its reporting.
type Status struct {
	Watch string `json:"watch"`
	// Service names what is watched, as a sentence would.
	Service string `json:"service"`
	Health  Health `json:"health"`
	// Headline says in a sentence who is hurt, if anyone is.
	Headline string `json:"headline"`
	// Running is known only to the daemon's own process.
	Running bool `json:"running"`
	canary.State
	Schedule string `json:"schedule"`
	// NextRunAt is zero unless a daemon is there to run it.
	NextRunAt time.Time `json:"nextRunAt,omitzero"`
	Repo      string    `json:"repo,omitempty"`
	// Issue is set only while it is open.
	Issue       *issuer.Result `json:"issue,omitempty"`
	TokenExpiry time.Time      `json:"tokenExpiresAt,omitzero"`
	// Alerts counts the reports in the outbox.
	Alerts outbox.Stats `json:"alerts"`
}

// InUse reports whether the watch has ever run, or a daemon is about to run it.
func (s Status) InUse() bool { return s.Last.Status != "" || !s.NextRunAt.IsZero() }

// Status makes no request. It returns what the stores that work have to say,
// and each read's error, which is nil for those.
func (w *Watch) Status(ctx context.Context, daemonRunning bool) (Status, []error) {
	now := w.config.Now().UTC()
	status := Status{Watch: w.service.Name, Service: w.service.Title}
	status.Running = w.openMonitor(ctx).Running() || w.requests.latest().underWay()

	var historyErr, alertsErr error
	status.State, historyErr = w.readState(ctx, now)
	status.Alerts, alertsErr = w.reports.stats(ctx)
	settings, settingsErr := w.daemonSettings().Load(ctx)
	seen, seenErr := w.reports.seen().Load(ctx)

	schedule := w.config.Schedule
	if stored, err := canary.ParseSchedule(settings.Schedule); err == nil {
		schedule = stored
	}
	status.Schedule = schedule.String()
	status.Health = healthOf(status.Last, schedule, now)
	status.Headline = w.headlineNow(status.Health, status.Last)

	status.Repo = cmp.Or(w.config.GitHub.Repo, seen.Repo, settings.Repo)
	if daemonRunning && settings.Schedule != "" {
		status.Repo = settings.Repo
		status.NextRunAt, _ = schedule.Next(status.State, now)
	}
	if status.Repo == seen.Repo {
		status.TokenExpiry = seen.TokenExpiry
		if seen.Issue.Open {
			status.Issue = &seen.Issue
		}
	}
	return status, []error{historyErr, alertsErr, settingsErr, seenErr}
}

// readState falls back on what this process remembers.
func (w *Watch) readState(ctx context.Context, now time.Time) (canary.State, error) {
	monitor := w.openMonitor(ctx)
	if w.historyErr != nil {
		return monitor.State(ctx), w.historyErr
	}
	stored, err := monitor.History.State(ctx, w.service.Name, now)
	if err != nil {
		return monitor.State(ctx), err
	}
	return stored, nil
}

func (r *reporter) stats(ctx context.Context) (outbox.Stats, error) {
	queue, err := r.openQueue(ctx)
	if err != nil {
		return outbox.Stats{}, err
	}
	return queue.Stats(ctx)
}

func healthOf(last canary.Run, schedule canary.Schedule, now time.Time) Health {
	missedASlot := now.Sub(schedule.After(last.StartedAt)) > overdueAfter
	switch {
	case last.Status == "":
		return Unknown
	case missedASlot, clock.Ahead(last.StartedAt, now):
		return Overdue
	case last.Unconfirmed:
		return Confirming
	case last.Status == canary.Pass:
		return Healthy
	case last.Status == canary.Degraded:
		return Degraded
	default:
		return Failing
	}
}

func (w *Watch) headlineNow(health Health, last canary.Run) string {
	service := w.service.Title
	switch health {
	case Unknown:
		return "The " + service + " canary has not run yet"
	case Overdue:
		return "The " + service + " canary is overdue, so the service's state is not known"
	case Confirming:
		return service + " did not answer; checking again before reporting it"
	default:
		return w.Headline(last.Verdict)
	}
}
