// Package watch runs one named check with its schedule, history, GitHub issue
// and heartbeat. A second watched service is a second [Watch].
package watch

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/internal/base/state"
	"github.com/miniwatch/miniwatch/outbox"
)

// Service is all that differs from one watch to the next.
type Service struct {
	// Name is the watch's in flags, JSON and metrics. Title is the service's in a sentence.
	Name, Title string
	// Queue is where its reports wait in the outbox.
	Queue string
	// Topic, IssueTitle, Intro and Adopt describe its issue, as in [issuer.Config].
	Topic, IssueTitle, Intro string
	Adopt                    []string
	Source                   Source
	// Flags are what `miniwatch canary` needs in order to judge the same way, and
	// LiveFlags what it needs besides when it has no recording.
	Flags, LiveFlags string

	// Check reads the service once. baseline is the last pass's responses, or nil.
	Check func(ctx context.Context, baseline *evidence.Recording) canary.Verdict
	// Replay makes the same check on a recording.
	Replay func(context.Context, *evidence.Recording) (canary.Verdict, error)
	// Headline says in a sentence who is hurt.
	Headline func(canary.Verdict) string
}

// Config is a watch's settings.
type Config struct {
	Schedule canary.Schedule
	// Poll is how often the clock is read again.
	Poll      time.Duration
	GitHub    GitHub
	Heartbeat Heartbeat

	Now    func() time.Time
	Logger *slog.Logger
}

// GitHub says where reports go. With no Repo nothing is reported.
type GitHub struct {
	Repo, URL, Token string
	Labels           []string
	// Reporter is as in [issuer.Config].
	Reporter string
	// RunLink leads to the workflow run, if we are in one.
	RunLink   string
	WriteGap  time.Duration
	Transport http.RoundTripper
}

// Stores are the files that a watch keeps things in. It goes on checking and
// reporting without any of them.
type Stores struct {
	History *lazy.Store[*canary.History]
	Outbox  *lazy.Store[*outbox.Store]
	State   *lazy.Store[*state.Store]
}

// Watch is one watched service. It is safe for concurrent use.
type Watch struct {
	service Service
	config  Config
	stores  Stores
	log     *slog.Logger
	reports *reporter

	setUp      sync.Once
	monitor    *canary.Monitor
	historyErr error // why the monitor has no history

	requests requests
}

// New checks config. It opens no file and makes no request.
func New(service Service, config Config, stores Stores) (*Watch, error) {
	if err := config.Heartbeat.validate(); err != nil {
		return nil, err
	}
	w := &Watch{service: service, config: config, stores: stores, log: config.Logger.With("watch", service.Name)}
	reports, err := newReporter(service, config, stores, w.log)
	if err != nil {
		return nil, fail.Mark(miniwatch.Usage, err)
	}
	w.reports = reports
	return w, nil
}

// Name returns the watch's name.
func (w *Watch) Name() string { return w.service.Name }

// Schedule returns when a daemon runs the check.
func (w *Watch) Schedule() canary.Schedule { return w.config.Schedule }

// openMonitor returns the watch's one monitor, which has no history if that could not be opened.
func (w *Watch) openMonitor(ctx context.Context) *canary.Monitor {
	w.setUp.Do(func() {
		history, err := w.stores.History.Get(context.WithoutCancel(ctx))
		w.historyErr = err
		w.monitor = &canary.Monitor{
			Name:     w.service.Name,
			Check:    w.check,
			History:  history,
			Schedule: w.config.Schedule,
			Suspects: w.suspects,
			Report:   w.report,
			Recorded: w.announce,
			Poll:     w.config.Poll,
			Now:      w.config.Now,
			Logger:   w.config.Logger,
		}
	})
	return w.monitor
}

func (w *Watch) check(ctx context.Context) canary.Verdict {
	// Without a baseline, changes are from the shape that we ship. Recording the run names a history that fails.
	baseline, _ := w.monitor.History.Baseline(ctx, w.service.Name)
	return w.service.Check(ctx, baseline)
}

func (w *Watch) report(ctx context.Context, run canary.Run) error {
	if !w.Reports() {
		return nil
	}
	return w.reports.submit(ctx, w.reportOf(ctx, run))
}

func (w *Watch) announce(ctx context.Context, run canary.Run) {
	w.log.Info("the canary ran", "run", run.ID, "trigger", run.Trigger, "status", run.Status,
		"diagnosis", run.Diagnosis(), "unconfirmed", run.Unconfirmed)
	if run.Unconfirmed {
		return
	}
	if err := w.config.Heartbeat.send(ctx, run); err != nil {
		w.log.Warn("the heartbeat was not sent", "error", err)
	}
}

// RunOnSchedule runs checks as they come due, until ctx ends.
func (w *Watch) RunOnSchedule(ctx context.Context) error {
	return w.openMonitor(ctx).Watch(ctx)
}

// Recheck makes an extra check because something else met a problem. A watch
// that is failing already has extra checks of its own, and makes none.
func (w *Watch) Recheck(ctx context.Context) error {
	monitor := w.openMonitor(ctx)
	if monitor.State(ctx).Last.Status != canary.Pass {
		return nil
	}
	_, err := monitor.Run(ctx, canary.Extra)
	return err
}
