package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/issuer"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

const (
	overdueAfter = 15 * time.Minute
	expiringIn   = 14 * 24 * time.Hour
)

// Health is the canary's state in a word.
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

// Headline says the health in a sentence.
func (h Health) Headline() string {
	return map[Health]string{
		Healthy:    "Crosshare is healthy",
		Degraded:   "Crosshare is degraded: a route broke, but the mini can still be had",
		Failing:    "The Crosshare canary is failing",
		Confirming: "Crosshare did not answer; checking again before reporting it",
		Overdue:    "The canary is overdue, so Crosshare's state is not known",
		Unknown:    "The canary has not run yet",
	}[h]
}

// Status is everything at a glance.
type Status struct {
	Version       string          `json:"version"`
	DaemonRunning bool            `json:"daemonRunning"`
	Canary        CanaryStatus    `json:"canary"`
	Archive       archive.Summary `json:"archive"`
	Outbox        OutboxStatus    `json:"outbox"`
	Alerts        outbox.Stats    `json:"alerts"`
	Solver        Solver          `json:"solver"`
	Housekeeping  Housekeeping    `json:"housekeeping"`
	// Warnings are what needs a person.
	Warnings []miniwatch.Problem `json:"warnings"`
}

// CanaryStatus is the state of the canary and of its reporting.
type CanaryStatus struct {
	Health Health `json:"health"`
	canary.State
	Schedule    string         `json:"schedule"`
	NextRunAt   time.Time      `json:"nextRunAt,omitzero"` // only with a daemon to run it
	Repo        string         `json:"repo,omitempty"`
	Issue       *issuer.Result `json:"issue,omitempty"` // only while it is open
	TokenExpiry time.Time      `json:"tokenExpiresAt,omitzero"`
}

// OutboxStatus is the state of the results.
type OutboxStatus struct {
	outbox.Stats
	UpdateNeeded bool `json:"updateNeeded"`
}

// Status makes no request.
func (a *App) Status(ctx context.Context, player string) (s Status, err error) {
	s = Status{Version: version.Full(), DaemonRunning: disk.Locked(a.path("daemon.lock")), Housekeeping: a.LastHousekeeping()}
	if s.Solver, err = a.solver(ctx, player); err != nil {
		return s, err
	}
	if s.Canary, err = a.canaryStatus(ctx, s.DaemonRunning); err != nil {
		return s, err
	}
	store, err := a.Archive(ctx)
	if err != nil {
		return s, err
	}
	if s.Archive, err = store.Summary(ctx, a.Now()); err != nil {
		return s, err
	}
	queues, err := a.openQueues(ctx)
	if err != nil {
		return s, err
	}
	if s.Outbox.Stats, err = queues.boards.Queue().Stats(ctx); err != nil {
		return s, err
	}
	s.Outbox.UpdateNeeded = slices.ContainsFunc(s.Outbox.Holds, func(stop outbox.ActiveHold) bool { return stop.Reason == boards.ReasonUpdateNeeded })
	if s.Alerts, err = queues.alerts.Stats(ctx); err != nil {
		return s, err
	}
	s.Warnings = s.warnings(a.Now())
	return s, nil
}

func (a *App) canaryStatus(ctx context.Context, running bool) (s CanaryStatus, err error) {
	monitor, err := a.Monitor(ctx)
	if err != nil {
		return s, err
	}
	if s.State, err = monitor.History.State(ctx); err != nil {
		return s, err
	}
	settings, _ := disk.Load[daemonSettings](a.path("daemon.json")) // the daemon's next start rewrites a damaged one
	schedule, err := canary.ParseSchedule(settings.Schedule)
	if err != nil {
		schedule = monitor.Schedule
	}
	s.Schedule, s.Health = schedule.String(), healthOf(s.Last, schedule, a.Now())

	github := a.githubState()
	if s.Repo = cmp.Or(settings.Repo, github.Repo); running {
		s.Repo = settings.Repo
		s.NextRunAt, _ = schedule.Next(s.State, a.Now())
	}
	if s.Repo == github.Repo {
		if s.TokenExpiry = github.TokenExpiry; github.Issue.Open {
			s.Issue = &github.Issue
		}
	}
	return s, nil
}

func healthOf(last canary.Run, schedule canary.Schedule, now time.Time) Health {
	switch {
	case last.Status == "":
		return Unknown
	case now.Sub(schedule.After(last.StartedAt)) > overdueAfter:
		return Overdue
	case last.Unconfirmed:
		return Confirming
	case last.Status == canary.Pass:
		return Healthy
	case last.Status == canary.Degraded:
		return Degraded
	}
	return Failing
}

func (s Status) warnings(now time.Time) []miniwatch.Problem {
	warnings := []miniwatch.Problem{}
	warn := func(applies bool, kind miniwatch.Kind, format string, args ...any) {
		if applies {
			warnings = append(warnings, miniwatch.Problem{Kind: kind, Message: fmt.Sprintf(format, args...)})
		}
	}
	warn(s.Canary.Health == Overdue, "overdue", "the canary is overdue: it last ran %s; check that the daemon or the workflow is running", text.Stamp(s.Canary.Last.StartedAt))
	warn(s.Canary.Repo == "", "no_repo", "no GitHub repository is set, so a failure would not be reported; set --github-repo")
	warn(!s.Canary.TokenExpiry.IsZero() && s.Canary.TokenExpiry.Sub(now) < expiringIn, "token_expiring",
		"the GitHub token expires %s; replace GITHUB_TOKEN", text.Stamp(s.Canary.TokenExpiry))
	cause := ""
	for _, stop := range s.Alerts.Holds {
		cause = ": " + stop.Detail
	}
	warn(s.Alerts.Pending() > 0, "alert_undelivered", "GitHub is still owed %s%s", text.Count(s.Alerts.Pending(), "undelivered alert"), cause)
	if blocked := s.Archive.Blocked; blocked != nil {
		warnings = append(warnings, *blocked)
	}
	for _, stop := range s.Outbox.Holds {
		warn(stop.Scope == outbox.ThisGroup, miniwatch.Kind(stop.Reason), "the results of player %q are held: %s", stop.Group, stop.Detail)
		warn(stop.Scope == outbox.Outage, scraper.Unreachable, "results are waiting: %s", stop.Detail)
		warn(stop.Scope == outbox.Everything, miniwatch.Kind(stop.Reason), "%s", stop.Detail)
	}
	newer := s.Outbox.NeedNewer + s.Alerts.NeedNewer
	warn(newer > 0, outbox.ReasonNewerVersion, "the outbox holds data that needs a newer miniwatch (%d held); upgrade to send it", newer)
	return warnings
}
