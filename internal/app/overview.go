package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/outbox"
)

const (
	recentResults = 8
	// olderResults is how many more are shown of those that wait, and of the rejected.
	olderResults = 5
)

// Overview is all that the status page shows. A part whose store cannot be read
// is nil or empty, and a warning names the store.
type Overview struct {
	KnownStatus
	// Panels are in the order of Watches.
	Panels   []WatchPanel
	Calendar *Calendar
	// Results are the latest, and some older ones that still need attention, newest first.
	Results []Entry
	// MoreResults counts those that wait or were rejected, and are not in Results.
	MoreResults int
	Standings   []Standings
}

// WatchPanel is a watch with its history.
type WatchPanel struct {
	KnownWatch
	// RunsHere is false for a watch that only another process runs.
	RunsHere  bool
	Timeline  *Timeline
	Incidents Incidents
}

// Overview makes no request. player and month are as typed, and only a mistake in them is an error.
func (r *StatusReader) Overview(ctx context.Context, player, month string) (Overview, error) {
	status, err := r.Read(ctx, player)
	if err != nil {
		return Overview{}, err
	}
	faults := warnings{problems: status.Warnings, files: status.Unreadable}
	var overview Overview

	calendar, err := r.results.puzzles.Calendar(ctx, month)
	if errors.Is(err, miniwatch.Usage) || errors.Is(err, miniwatch.NotFound) {
		return Overview{}, err
	}
	faults.addFault(err)
	if err == nil {
		overview.Calendar = &calendar
	}
	for _, watched := range knownOf(status).Watches {
		panel, err := r.panelOf(ctx, watched)
		faults.addFault(err)
		overview.Panels = append(overview.Panels, panel)
	}
	overview.Results, err = r.resultsToShow(ctx)
	faults.addFault(err)
	overview.MoreResults = countUnshown(status.Outbox.Stats, overview.Results)
	overview.Standings, err = r.results.StoredStandings(ctx)
	faults.addFault(err)

	status.Warnings = faults.list()
	status.Unreadable = faults.files
	overview.KnownStatus = knownOf(status)
	return overview, ctx.Err()
}

// panelOf gives a panel with no history beside an error.
func (r *StatusReader) panelOf(ctx context.Context, watched KnownWatch) (WatchPanel, error) {
	panel := WatchPanel{KnownWatch: watched, RunsHere: find(r.watches.selected, watched.Watch) != nil}
	history := &Runs{history: r.dir.history, watches: r.watches}
	runs, err := history.outline(ctx, watched.Watch)
	if err != nil {
		return panel, err
	}
	panel.Incidents, err = history.incidents(ctx, runs, runs.stretches())
	if err != nil {
		return panel, err
	}
	panel.Timeline = new(runs.timeline(watched.Watch, r.now()))
	return panel, nil
}

func (r *StatusReader) resultsToShow(ctx context.Context) ([]Entry, error) {
	var shown []Entry
	for _, filter := range []outbox.Filter{
		{States: outbox.SelectAll, NewestFirst: true, Limit: recentResults},
		{States: outbox.SelectPending, Limit: olderResults},
		{States: outbox.SelectRejected, NewestFirst: true, Limit: olderResults},
	} {
		picked, err := r.results.Entries(ctx, filter)
		if err != nil {
			return nil, err
		}
		shown = append(shown, picked.Entries...)
	}
	slices.SortFunc(shown, func(a, b Entry) int { return cmp.Compare(b.ID, a.ID) })
	return slices.CompactFunc(shown, func(a, b Entry) bool { return a.ID == b.ID }), nil
}

func countUnshown(stats outbox.Stats, shown []Entry) int {
	unshown := stats.Pending() + stats.Rejected
	for _, entry := range shown {
		if entry.State.Pending() || entry.State == outbox.Rejected {
			unshown--
		}
	}
	return max(unshown, 0) // the counts and the entries were read a moment apart
}
