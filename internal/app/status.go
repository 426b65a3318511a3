package app

import (
	"context"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// idChangeNotice is how long a changed id is shown. It outlasts the week in which Boards could count both.
const idChangeNotice = 14 * 24 * time.Hour

// StatusReader gathers the [Status].
type StatusReader struct {
	dir     *DataDir
	watches *Watches
	results *Results
	keeper  *Housekeeper
	now     func() time.Time
}

// Status is everything at a glance.
type Status struct {
	Version       string `json:"version"`
	DaemonRunning bool   `json:"daemonRunning"`
	// Watches are those in use, or Crosshare's if none is.
	Watches []watch.Status `json:"watches"`
	// Canary and Alerts are those of Crosshare's watch.
	Canary       watch.Status    `json:"canary"`
	Alerts       outbox.Stats    `json:"alerts"`
	Archive      archive.Summary `json:"archive"`
	Outbox       OutboxStatus    `json:"outbox"`
	Solver       Solver          `json:"solver"`
	Housekeeping Housekeeping    `json:"housekeeping"`
	// IDChanges are the days whose mini Crosshare has lately replaced or moved.
	IDChanges []archive.Change `json:"idChanges,omitempty"`
	// Unreadable names the database files that failed, such as "archive.db". Their figures are zero.
	Unreadable []string `json:"unreadable,omitempty"`
	// Warnings are what needs a person.
	Warnings []miniwatch.Problem `json:"warnings"`
}

// CanRead reports whether the figures from a database file are known.
func (s Status) CanRead(file string) bool { return !slices.Contains(s.Unreadable, file) }

// OutboxStatus is the state of the results.
type OutboxStatus struct {
	outbox.Stats
	UpdateNeeded bool `json:"updateNeeded"`
}

// Read makes no request.
func (r *StatusReader) Read(ctx context.Context, player string) (Status, error) {
	player, err := boards.PlayerName(player)
	if err != nil {
		return Status{}, fail.Mark(miniwatch.Usage, err)
	}
	status := Status{Version: version.Full(), DaemonRunning: r.dir.Claimed()}
	var warnings warnings

	status.Archive, err = r.dir.summarizeArchive(ctx)
	warnings.addFault(err)
	status.Outbox, err = r.outboxStatus(ctx)
	warnings.addFault(err)
	status.Solver, err = r.results.Solver(ctx, player)
	status.Solver.Player = player
	warnings.addFault(err)
	status.Housekeeping, err = r.keeper.Last(ctx)
	warnings.addFault(err)
	status.IDChanges, err = r.recentIDChanges(ctx)
	warnings.addFault(err)
	r.readWatches(ctx, &status, &warnings)
	if ctx.Err() != nil {
		return Status{}, ctx.Err()
	}

	warnings.addFor(status, r.now())
	status.Unreadable = warnings.files
	status.Warnings = warnings.list()
	return status, nil
}

func (r *StatusReader) readWatches(ctx context.Context, status *Status, warnings *warnings) {
	for _, each := range r.watches.all {
		watched, errs := each.Status(ctx, status.DaemonRunning)
		for _, err := range errs {
			warnings.addFault(err)
		}
		if each.Name() == canary.CrosshareWatch {
			watched = withDownloads(watched, status.Archive)
			status.Canary = watched
			status.Alerts = watched.Alerts
		}
		if watched.InUse() {
			status.Watches = append(status.Watches, watched)
		}
	}
	if len(status.Watches) == 0 {
		status.Watches = []watch.Status{status.Canary}
	}
}

func (r *StatusReader) recentIDChanges(ctx context.Context) ([]archive.Change, error) {
	store, err := r.dir.archive.Get(ctx)
	if err != nil {
		return nil, err
	}
	return store.Changes(ctx, r.now().Add(-idChangeNotice))
}

// withDownloads keeps Crosshare from counting as healthy while it refuses our downloads.
func withDownloads(crosshare watch.Status, stored archive.Summary) watch.Status {
	if isRefused(stored) && crosshare.Health == watch.Healthy {
		crosshare.Health = watch.Degraded
		crosshare.Headline = "Downloads from Crosshare are being refused"
	}
	return crosshare
}

// DownloadsRefused reports whether a 403 that any process met is holding up downloads.
func (r *StatusReader) DownloadsRefused(ctx context.Context) (bool, error) {
	stored, err := r.dir.summarizeArchive(ctx)
	return isRefused(stored), err
}

func isRefused(stored archive.Summary) bool {
	return stored.Blocked != nil && stored.Blocked.Kind == miniwatch.Refused
}

func (r *StatusReader) outboxStatus(ctx context.Context) (OutboxStatus, error) {
	stats, err := r.results.Stats(ctx)
	if err != nil {
		return OutboxStatus{}, err
	}
	needsUpdate := func(hold outbox.ActiveHold) bool { return hold.Reason == boards.ReasonUpdateNeeded }
	return OutboxStatus{Stats: stats, UpdateNeeded: slices.ContainsFunc(stats.Holds, needsUpdate)}, nil
}
