package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/issuer"
	"github.com/miniwatch/miniwatch/outbox"
)

const (
	reasonRateLimited = "rate_limited"
	reasonRefused     = "refused"
)

// AlertVersion is the payload version of a queued report.
const AlertVersion = 1

// alert is a report waiting for GitHub. It goes to whichever repository is configured then.
type alert struct{ issuer.Report }

func (alert) PayloadVersion() int { return AlertVersion }

func (a *App) enqueueAlert(ctx context.Context, run canary.Run) error {
	if a.issuer == nil {
		return nil
	}
	queues, err := a.openQueues(ctx)
	if err != nil {
		return err
	}
	_, err = queues.alerts.Enqueue(ctx, outbox.Message[alert]{Key: run.ID, Payload: alert{issuer.Report{
		ID: run.ID, At: run.StartedAt, Failing: run.Status != canary.Pass, Quiet: run.Quiet,
		Diagnosis: run.Diagnosis(), Summary: cmp.Or(run.Diagnosis(), "all stages pass"), Link: a.config.Canary.RunLink,
		Detail: fmt.Sprintf("%s\n%s check by miniwatch %s", run.Verdict, run.Trigger, version.Full()),
	}}})
	return err
}

// Reports tells whether there is a repository to report to.
func (a *App) Reports() bool { return a.issuer != nil }

// FlushAlerts files the reports that wait, if an attempt is due.
func (a *App) FlushAlerts(ctx context.Context) error {
	queues, err := a.openQueues(ctx)
	if err != nil {
		return err
	}
	sender := &alertSender{App: a, queue: queues.alerts}
	delivered, err := queues.alerts.Flush(ctx, sender.send)
	if err == nil && delivered > 0 { // one summary covered those that are not due, too
		_, err = queues.alerts.FlushAll(ctx, sender.send)
	}
	return err
}

// WaitForAlerts returns when [App.FlushAlerts] may have work, or after limit.
func (a *App) WaitForAlerts(ctx context.Context, limit time.Duration) error {
	queues, err := a.openQueues(ctx)
	if err != nil {
		return err
	}
	return queues.alerts.Wait(ctx, limit)
}

// RetryAlerts lifts a hold that a new token or repository may have cured. A rate limit stands.
func (a *App) RetryAlerts(ctx context.Context) error {
	queues, err := a.openQueues(ctx)
	if err != nil {
		return err
	}
	stats, err := queues.alerts.Stats(ctx)
	for _, stop := range stats.Holds {
		if stop.Reason != reasonRateLimited {
			err = errors.Join(err, queues.alerts.Release(ctx, stop.Scope, ""))
		}
	}
	return err
}

// deliverNow files a run's report, or says why it is still waiting.
func (a *App) deliverNow(ctx context.Context, run canary.Run) (*issuer.Result, error) {
	queues, err := a.openQueues(ctx)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(a.RetryAlerts(ctx), a.FlushAlerts(ctx)); err != nil {
		return nil, err
	}
	waiting, err := queues.alerts.List(ctx, outbox.Filter{States: outbox.SelectPending, KeyPrefix: run.ID})
	if err != nil {
		return nil, err
	}
	if len(waiting) > 0 {
		return nil, fmt.Errorf("the report waits in the outbox for the next run: %s", waiting[0].Detail)
	}
	// A daemon on this directory may have been the one to file it.
	return new(a.githubState().Issue), nil
}

// alertSender files all waiting reports when it is handed any one of them.
type alertSender struct {
	*App
	queue   *outbox.Queue[alert]
	through int64 // the last entry that GitHub has
	failure error
}

func (s *alertSender) send(ctx context.Context, entry outbox.Entry[alert]) outbox.Outcome {
	if entry.ID > s.through && s.failure == nil {
		if s.failure = s.fileBacklog(ctx); s.failure != nil && ctx.Err() == nil {
			s.Logger().Warn("a report waits for GitHub", "error", s.failure)
		}
	}
	refusal, answered := errors.AsType[*issuer.Error](s.failure)
	switch {
	case entry.ID <= s.through:
		return outbox.Deliver()
	case answered && !refusal.RetryAt.IsZero():
		return outbox.Hold(outbox.Everything, reasonRateLimited, refusal.Error(), refusal.RetryAt.Sub(s.Now()))
	case answered && refusal.Refused():
		return outbox.Hold(outbox.Everything, reasonRefused, refusal.Error(), time.Hour)
	}
	return outbox.Retry(cmp.Or(s.failure, errors.New("it was not among the reports filed")))
}

func (s *alertSender) fileBacklog(ctx context.Context) error {
	pending, err := s.queue.List(ctx, outbox.Filter{States: outbox.SelectPending})
	if err != nil || len(pending) == 0 {
		return err
	}
	first := slices.MinFunc(pending, func(a, b outbox.Entry[alert]) int { return cmp.Compare(a.ID, b.ID) })
	since, err := s.queue.List(ctx, outbox.Filter{States: outbox.SelectCurrent, AfterID: first.ID - 1})
	if err != nil {
		return err
	}
	var reports []issuer.Report
	for _, entry := range since {
		if entry.State == outbox.Delivered { // its summary covered those before it
			reports, s.through = nil, entry.ID
		} else if entry.Readable {
			reports = append(reports, entry.Payload.Report)
		}
	}
	if len(reports) == 0 {
		return nil
	}
	result, err := s.issuer.File(ctx, reports...)
	if err != nil {
		return err
	}
	s.through = since[len(since)-1].ID
	if result.Action != issuer.None {
		s.Logger().Info("reported to GitHub", "action", result.Action, "issue", result.URL)
	}
	return s.noteGitHubWorks(result)
}
