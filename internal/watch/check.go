package watch

import (
	"context"
	"errors"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/issuer"
)

// Checked is a run and what became of its report.
type Checked struct {
	canary.Run
	// Headline says in a sentence who is hurt.
	Headline string         `json:"headline"`
	Issue    *issuer.Result `json:"issue,omitempty"`
	// Undelivered says why GitHub does not have the report yet.
	Undelivered *miniwatch.Problem `json:"undelivered,omitempty"`
	// Warnings name the stores that the run had to do without.
	Warnings []miniwatch.Problem `json:"warnings,omitempty"`
}

// Check makes one check now, and reports it.
func (w *Watch) Check(ctx context.Context) (Checked, error) {
	run, err := w.openMonitor(ctx).Run(ctx, canary.Manual)
	if run.ID == "" {
		return Checked{}, err
	}
	checked := Checked{Run: run, Headline: w.Headline(run.Verdict)}
	if errors.Is(err, miniwatch.Undelivered) {
		checked.Undelivered = miniwatch.ProblemOf(err)
		return checked, nil
	}
	for _, fault := range []error{w.historyErr, err} {
		if fault != nil {
			checked.Warnings = append(checked.Warnings, *miniwatch.ProblemOf(fault))
		}
	}
	checked.Issue, err = w.reports.deliver(ctx, run)
	checked.Undelivered = miniwatch.ProblemOf(fail.Mark(miniwatch.Undelivered, err))
	return checked, nil
}

// Replay gives the verdict on a recording. Nothing is reported or recorded.
func (w *Watch) Replay(ctx context.Context, recording *evidence.Recording) (Checked, error) {
	verdict, err := w.service.Replay(ctx, recording)
	if err != nil {
		return Checked{}, err
	}
	if ctx.Err() != nil {
		return Checked{}, ctx.Err()
	}
	run := canary.Run{Watch: w.service.Name, Trigger: canary.Manual, StartedAt: recording.At, Verdict: verdict}
	return Checked{Run: run, Headline: w.Headline(verdict)}, nil
}
