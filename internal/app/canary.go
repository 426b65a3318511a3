package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/issuer"
)

const heartbeatTimeout = 10 * time.Second

// CanaryConfig sets up the canary and its reports.
type CanaryConfig struct {
	MaxAge   time.Duration
	Schedule string
	// Poll is how often the clock is read again.
	Poll time.Duration

	// With no Repo nothing is reported.
	Repo, GitHubURL, Token string
	WriteGap               time.Duration
	// RunLink is put in each report.
	RunLink      string
	HeartbeatURL string
}

func (a *App) setUpCanary() (err error) {
	c := &a.config.Canary
	c.MaxAge, c.Schedule = cmp.Or(c.MaxAge, canary.DefaultMaxAge), cmp.Or(c.Schedule, canary.DefaultSchedule)
	if a.schedule, err = canary.ParseSchedule(c.Schedule); err != nil {
		return err
	}
	// The address is a secret, so the message does not quote it.
	if link, err := url.Parse(c.HeartbeatURL); c.HeartbeatURL != "" && (err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https") {
		return errors.New("the heartbeat address must be an http or https URL")
	}
	if c.Repo != "" && c.Token == "" {
		return errors.New("reporting to GitHub needs a token; set GITHUB_TOKEN to one that may write the repository's issues")
	}
	if c.Repo != "" {
		a.issuer, err = a.newIssuer("canary", issueTitle, issueIntro)
	}
	return err
}

// Monitor opens the canary's history.
func (a *App) Monitor(ctx context.Context) (*canary.Monitor, error) {
	return a.monitor.get(func() (*canary.Monitor, error) {
		history, err := canary.OpenHistory(ctx, a.config.DataDir)
		if err != nil {
			return nil, err
		}
		a.closeLater(history)
		return &canary.Monitor{
			History: history, Schedule: a.schedule, Check: a.check, Report: a.enqueueAlert, Recorded: a.announce,
			Poll: a.config.Canary.Poll, Now: a.config.Now, Logger: a.config.Logger,
		}, nil
	})
}

func (a *App) check(ctx context.Context) canary.Verdict {
	store, err := a.Archive(ctx)
	if err != nil {
		return canary.Verdict{Status: canary.Fail, Kind: miniwatch.Internal,
			Stages: []canary.Stage{{Name: "listing", Status: canary.Fail, Kind: miniwatch.Internal, Detail: err.Error()}}}
	}
	return canary.Check(ctx, store.Live(), a.config.Canary.MaxAge)
}

func (a *App) announce(ctx context.Context, run canary.Run) {
	a.Logger().Info("the canary ran", "trigger", run.Trigger, "status", run.Status, "diagnosis", run.Diagnosis(), "unconfirmed", run.Unconfirmed)
	if a.config.Canary.HeartbeatURL == "" || run.Unconfirmed {
		return
	}
	if err := a.heartbeat(ctx, run.Status == canary.Pass); err != nil {
		a.Logger().Warn("the heartbeat was not sent", "error", httpx.Cause(err))
	}
}

func (a *App) heartbeat(ctx context.Context, passed bool) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, a.config.Canary.HeartbeatURL, nil)
	if err != nil {
		return err
	}
	if !passed {
		req.URL.Path, req.URL.RawPath = path.Join("/", req.URL.Path, "fail"), ""
	}
	resp, err := (&http.Client{Transport: a.config.Transport("heartbeat")}).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("status %d", resp.StatusCode)
	}
	return nil
}

// Checked is a run and what became of its report.
type Checked struct {
	canary.Run
	Issue *issuer.Result `json:"issue,omitempty"`
	// Undelivered says why GitHub does not have the report yet.
	Undelivered *miniwatch.Problem `json:"undelivered,omitempty"`
}

// RunCanary makes one check now, and reports it.
func (a *App) RunCanary(ctx context.Context) (Checked, error) {
	if _, err := a.Archive(ctx); err != nil {
		return Checked{}, err
	}
	monitor, err := a.Monitor(ctx)
	if err != nil {
		return Checked{}, err
	}
	run, err := monitor.Run(ctx, canary.Manual)
	if run.Status == "" || a.issuer == nil {
		return Checked{Run: run}, err
	}
	checked := Checked{Run: run}
	if err == nil {
		checked.Issue, err = a.deliverNow(ctx, run)
	}
	if err != nil {
		checked.Undelivered = &miniwatch.Problem{Kind: miniwatch.Undelivered, Message: err.Error()}
	}
	return checked, nil
}

// Runs is the canary's history, the latest first.
type Runs struct {
	Runs []canary.Run `json:"runs"`
}

// Runs returns up to limit runs.
func (a *App) Runs(ctx context.Context, limit int) (Runs, error) {
	monitor, err := a.Monitor(ctx)
	if err != nil {
		return Runs{}, err
	}
	runs, err := monitor.History.Recent(ctx, limit)
	return Runs{runs}, err
}
