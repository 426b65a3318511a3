package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/issuer"
	"github.com/miniwatch/miniwatch/outbox"
)

// AlertVersion is the payload version of a queued report.
const AlertVersion = 1

// alert is a report that waits for GitHub. It goes to whichever repository is set by then.
type alert struct{ issuer.Report }

func (alert) PayloadVersion() int { return AlertVersion }

// CheckEntry lets an import refuse a report that was damaged.
func (a alert) CheckEntry(key, _ string, _ time.Time) error {
	if a.ID == "" || a.ID != key || a.At.IsZero() {
		return errors.New("a report needs a time, and an id that is its key")
	}
	return nil
}

// reporter takes a watch's runs to its GitHub issue, through the outbox.
type reporter struct {
	service Service
	github  GitHub
	stores  Stores
	now     func() time.Time
	log     *slog.Logger
	issuer  *issuer.Issuer // nil with no repository

	mu    sync.Mutex
	queue *outbox.Queue[alert]
	filed filing
}

// filing is the last time that this process filed reports.
type filing struct {
	lastRun string
	result  issuer.Result
}

func newReporter(service Service, config Config, stores Stores, log *slog.Logger) (*reporter, error) {
	r := &reporter{service: service, github: config.GitHub, stores: stores, now: config.Now, log: log}
	if r.github.Repo == "" {
		return r, nil
	}
	if r.github.Token == "" {
		return nil, errors.New(
			"reporting to GitHub needs a token; set GITHUB_TOKEN to one that may write the repository's issues")
	}
	var err error
	r.issuer, err = issuer.New(r.issuerConfig())
	return r, err
}

func (r *reporter) issuerConfig() issuer.Config {
	return issuer.Config{
		Repo:      r.github.Repo,
		Token:     r.github.Token,
		BaseURL:   r.github.URL,
		Topic:     r.service.Topic,
		Title:     r.service.IssueTitle,
		Intro:     r.service.Intro,
		Adopt:     r.service.Adopt,
		Labels:    r.github.Labels,
		Reporter:  r.github.Reporter,
		WriteGap:  r.github.WriteGap,
		Transport: r.github.Transport,
		Now:       r.now,
	}
}

// DeclareQueue tells store the payload version of a watch's reports, which an import needs to know.
func DeclareQueue(store *outbox.Store, name string) { outbox.NewQueue[alert](store, name) }

func (r *reporter) openQueue(ctx context.Context) (*outbox.Queue[alert], error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.queue == nil {
		store, err := r.stores.Outbox.Get(ctx)
		if err != nil {
			return nil, err
		}
		r.queue = outbox.NewQueue[alert](store, r.service.Queue)
	}
	return r.queue, nil
}

// submit queues a run's report. If the outbox cannot take it, the report goes
// straight to GitHub, and the error names the store. If GitHub cannot take it
// either, the error matches [miniwatch.Undelivered].
func (r *reporter) submit(ctx context.Context, report issuer.Report) error {
	r.noteRepo(ctx)
	storeErr := r.enqueue(ctx, report)
	if storeErr == nil {
		return nil
	}
	if err := r.file(ctx, []issuer.Report{report}); err != nil {
		return fail.New(miniwatch.Undelivered, "%w; and the report could not be kept: %w", err, storeErr)
	}
	return storeErr
}

func (r *reporter) enqueue(ctx context.Context, report issuer.Report) error {
	queue, err := r.openQueue(ctx)
	if err != nil {
		return err
	}
	_, err = queue.Enqueue(ctx, outbox.Message[alert]{Key: report.ID, Payload: alert{Report: report}})
	return err
}

// file brings the issue up to date with reports, and notes where they went.
func (r *reporter) file(ctx context.Context, reports []issuer.Report) error {
	result, err := r.issuer.File(ctx, reports...)
	if err != nil {
		return err
	}
	if result.Action != issuer.None {
		r.log.Info("reported to GitHub", "action", result.Action, "issue", result.URL)
	}
	r.mu.Lock()
	r.filed = filing{lastRun: reports[len(reports)-1].ID, result: result}
	r.mu.Unlock()

	r.noteGitHubWorks(ctx, result)
	r.linkRuns(ctx, reports, result)
	return nil
}

// linkRuns lets each run's page lead to its issue, even after that has closed.
func (r *reporter) linkRuns(ctx context.Context, reports []issuer.Report, result issuer.Result) {
	history, err := r.stores.History.Get(ctx)
	if err != nil || result.Number == 0 {
		return // a history that does not open is named by whatever reads it
	}
	var runIDs []string
	for _, report := range reports {
		runIDs = append(runIDs, report.ID)
	}
	if err := history.LinkIssue(ctx, canary.Issue{Number: result.Number, URL: result.URL}, runIDs...); err != nil {
		r.log.Warn("the runs were not linked to their issue", "error", err)
	}
}

func (r *reporter) resultFor(run canary.Run) (result issuer.Result, filedHere bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.filed.result, r.filed.lastRun == run.ID
}

// deliver files a submitted run's report now, or says why it still waits.
func (r *reporter) deliver(ctx context.Context, run canary.Run) (*issuer.Result, error) {
	if r.issuer == nil {
		return nil, nil
	}
	if result, filed := r.resultFor(run); filed {
		return &result, nil
	}
	queue, err := r.openQueue(ctx)
	if err != nil {
		return nil, err
	}
	if err := releaseHolds(ctx, queue); err != nil {
		return nil, err
	}
	if err := r.flush(ctx, queue); err != nil {
		return nil, err
	}
	if result, filed := r.resultFor(run); filed {
		return &result, nil
	}

	waiting, err := queue.List(ctx, outbox.Filter{States: outbox.SelectPending, KeyPrefix: run.ID})
	if err != nil {
		return nil, err
	}
	if len(waiting) > 0 {
		return nil, fmt.Errorf("the report waits in the outbox for the next run: %s", waiting[0].Detail)
	}
	// A daemon on this directory was the one to file it.
	seen, err := r.seen().Load(ctx)
	return &seen.Issue, err
}

// Reports tells whether there is a repository to report to.
func (w *Watch) Reports() bool { return w.reports.issuer != nil }

// FlushReports files the reports that wait, if an attempt is due.
func (w *Watch) FlushReports(ctx context.Context) error {
	queue, err := w.reports.openQueue(ctx)
	if err != nil || !w.Reports() {
		return err
	}
	return w.reports.flush(ctx, queue)
}

// WaitForReports returns when [Watch.FlushReports] may have work, or after limit.
func (w *Watch) WaitForReports(ctx context.Context, limit time.Duration) error {
	queue, err := w.reports.openQueue(ctx)
	if err != nil {
		return err
	}
	return queue.Wait(ctx, limit)
}

// PurgeReports deletes the reports that were delivered before cutoff, and returns how many.
func (w *Watch) PurgeReports(ctx context.Context, cutoff time.Time) (int, error) {
	queue, err := w.reports.openQueue(ctx)
	if err != nil {
		return 0, err
	}
	return queue.Purge(ctx, cutoff)
}
