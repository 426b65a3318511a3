package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/lazy"
)

// Runs reads the canary's history. It makes no request.
type Runs struct {
	history *lazy.Store[*canary.History]
	watches *Watches
}

// RunList is past runs, the latest first.
type RunList struct {
	Runs []canary.Run `json:"runs"`
}

// List returns up to limit runs of a watch, or of all watches for "".
func (r *Runs) List(ctx context.Context, watch string, limit int) (RunList, error) {
	history, err := r.history.Get(ctx)
	if err != nil {
		return RunList{}, err
	}
	if watch == "" {
		runs, err := history.Recent(ctx, limit)
		return RunList{Runs: runs}, err
	}
	named := find(r.watches.all, watch)
	if named == nil {
		return RunList{}, unknownWatch(watch)
	}
	runs, err := history.RecentOf(ctx, named.Name(), limit)
	return RunList{Runs: runs}, err
}

// RunDetail is one run with all that helps to understand it.
type RunDetail struct {
	canary.Run
	// Headline says in a sentence who is hurt.
	Headline string `json:"headline"`
	// EvidenceRun is the run whose responses show what this one found: itself,
	// or the incident's first with the same diagnosis. It is "" if none are kept.
	EvidenceRun string `json:"evidenceRun,omitempty"`
	// Replay is the shell lines that give the verdict again from those responses.
	Replay string `json:"replay,omitempty"`
}

// Headline says in a sentence who was hurt at the time of a run.
func (r *Runs) Headline(run canary.Run) string {
	if made := find(r.watches.all, run.Watch); made != nil {
		return made.Headline(run.Verdict)
	}
	return string(run.Status) // of a watch that only a newer miniwatch knows
}

// Find returns the run whose id is, or starts with, what a person typed.
func (r *Runs) Find(ctx context.Context, typed string) (RunDetail, error) {
	history, err := r.history.Get(ctx)
	if err != nil {
		return RunDetail{}, err
	}
	run, err := history.Find(ctx, strings.ToUpper(strings.TrimSpace(typed)))
	if err != nil {
		return RunDetail{}, err
	}
	keeper, err := history.EvidenceKeeper(ctx, run)
	if err != nil {
		return RunDetail{}, err
	}
	detail := RunDetail{Run: run, Headline: r.Headline(run), EvidenceRun: keeper}
	if made := find(r.watches.all, run.Watch); made != nil && keeper != "" {
		detail.Replay = made.ReplayCommands(keeper)
	}
	return detail, nil
}

// Evidence returns the responses of the run's [RunDetail.EvidenceRun].
func (r *Runs) Evidence(ctx context.Context, run RunDetail) (*evidence.Recording, error) {
	history, err := r.history.Get(ctx)
	if err != nil {
		return nil, err
	}
	return history.Evidence(ctx, cmp.Or(run.EvidenceRun, run.ID))
}
