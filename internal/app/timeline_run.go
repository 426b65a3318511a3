package app

import (
	"context"
	"slices"

	"github.com/miniwatch/miniwatch/canary"
)

// RunInContext is a run with its place in its watch's history.
type RunInContext struct {
	RunDetail
	Service string
	// Earlier and Later are the ids of the runs beside it, or "".
	Earlier, Later string
	// Incident is the one that the run is part of or ended, or nil.
	Incident *Incident
}

// ReportedIn returns the run's own issue, or else that of its incident. It is nil if neither has one.
func (r RunInContext) ReportedIn() *canary.Issue {
	if r.Issue == nil && r.Incident != nil {
		return r.Incident.Worst.Issue
	}
	return r.Issue
}

// InContext is [Runs.Find], with the run's neighbours and its incident.
func (r *Runs) InContext(ctx context.Context, typed string) (RunInContext, error) {
	detail, err := r.Find(ctx, typed)
	if err != nil {
		return RunInContext{}, err
	}
	runs, err := r.outline(ctx, detail.Watch)
	if err != nil {
		return RunInContext{}, err
	}
	run := RunInContext{RunDetail: detail, Service: r.serviceOf(ctx, detail.Watch)}
	at := slices.IndexFunc(runs, func(each canary.Brief) bool { return each.ID == detail.ID })
	if at > 0 {
		run.Earlier = runs[at-1].ID
	}
	if at+1 < len(runs) {
		run.Later = runs[at+1].ID
	}

	for _, each := range runs.stretches() {
		if each.first <= at && at <= each.end {
			incident, err := r.incident(ctx, runs, each)
			run.Incident = &incident
			return run, err
		}
	}
	return run, nil
}

// serviceOf names what a watch looks at, as a sentence would.
func (r *Runs) serviceOf(ctx context.Context, watch string) string {
	watched := find(r.watches.all, watch)
	if watched == nil {
		return watch // one that only a newer miniwatch knows
	}
	status, _ := watched.Status(ctx, false) // the name comes from no store
	return status.Service
}
