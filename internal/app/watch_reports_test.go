package app_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/watch"
)

func TestBacklogArrivesOnceAsOneSummary(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	w.GitHub.Break(fixtures.Fault{Status: 502})
	for _, markup := range []fixtures.Markup{fixtures.PageChanged, fixtures.Redesigned, 0} {
		w.Site.SetMarkup(markup)
		Contains(t, apptest.Check(t, a).Undelivered.Message, "502")
		clock.Advance(time.Hour)
	}
	// The status command has no repository of its own, and GitHub has not answered yet.
	bystander := w.Config
	bystander.Canary = app.CanaryConfig{}
	Equal(t, "warnings", warnings(t, apptest.Open(t, bystander)), "alert_undelivered")

	w.GitHub.Mend()
	restarted := w.Open(t)
	OK(t, restarted.Watches.Selected()[0].FlushReports(t.Context()))
	OK(t, a.Watches.Selected()[0].FlushReports(t.Context()))
	Equal(t, "issues", apptest.Issues(w.GitHub), "closed+0")
	Contains(t, w.GitHub.Issues()[0].Body,
		"12:00 UTC: ` puzzle degraded (markup)",
		"13:00 UTC: ` listing fail (markup)",
		"**Recovered** as of Tue 2026-12-15 14:00")
	Equal(t, "warnings", warnings(t, a), "")
}

func TestGitHubRateLimitBindsLaterRuns(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	w.Site.SetMarkup(fixtures.Redesigned)
	limit := http.Header{"Retry-After": {"600"}}
	w.GitHub.Break(fixtures.Fault{Path: "/issues", Status: 429, Header: limit, Times: 1})
	Contains(t, apptest.Check(t, a).Undelivered.Message, "429")
	w.GitHub.TakeRequests()

	Contains(t, apptest.Check(t, a).Undelivered.Message, "429")
	Equal(t, "requests during the limit", len(w.GitHub.TakeRequests()), 0)
	clock.Advance(10 * time.Minute)
	Equal(t, "issue", apptest.Check(t, a).Issue.Number, 1)
}

func TestStartRefusesOnlySettingsThatNeverWorked(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	w.GitHub.Break(fixtures.Fault{Status: 401, Times: 1})
	Fails(t, a.Watches.Enlist(t.Context()), "check that the token is valid")
	w.GitHub.Break(fixtures.Fault{Status: 503, Times: 1})
	OK(t, a.Watches.Enlist(t.Context()))

	w.GitHub.SetTokenExpiry(clock.Now().AddDate(0, 0, 20))
	OK(t, a.Watches.Enlist(t.Context()))
	w.GitHub.Break(fixtures.Fault{Status: 401})
	OK(t, a.Watches.Enlist(t.Context()))
	Equal(t, "warnings", warnings(t, a), "")
	clock.Advance(7 * 24 * time.Hour)
	Equal(t, "warnings", warnings(t, a), "token_expiring")
}

func TestOverdueIsNeverHealthy(t *testing.T) {
	t.Parallel()
	_, clock, a := setUp(t)
	health := func() watch.Health { return Must(a.Status.Read(t.Context(), "")).Canary.Health }
	Equal(t, "before any run", health(), watch.Unknown)
	apptest.Check(t, a)
	clock.Advance(5 * 24 * time.Hour)
	Equal(t, "on Sunday", health(), watch.Healthy)
	clock.Advance(24 * time.Hour)
	Equal(t, "on Monday at noon", health(), watch.Overdue)
	clock.Advance(-30 * 24 * time.Hour)
	Equal(t, "with the last run in the future", health(), watch.Overdue)
}

func TestOneRunUnderAFastClockDoesNotKeepTheIssueOpen(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	fast := w.Config
	fast.Now = func() time.Time { return Time("2031-01-06T06:17:00Z") }
	Equal(t, "the issue", apptest.Check(t, apptest.Open(t, fast)).Issue.Open, true)

	clock.Advance(time.Minute)
	apptest.Check(t, a)
	Equal(t, "issues", apptest.Issues(w.GitHub), "closed+1")
}

func TestHousekeepingKeepsResultsAndPuzzles(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	ctx := t.Context()
	w.Join(t, a)
	apptest.Check(t, a)
	Must(a.Puzzles.Get(ctx, app.GetRequest{Output: t.TempDir()}))
	Must(a.Results.SubmitSolve(ctx, "", app.Solve{When: "today", Time: "91", Completion: "clean"}))
	Must(Must(a.Results.Boards(ctx)).Flush(ctx))
	clock.Advance(366 * 24 * time.Hour)
	apptest.Check(t, a)

	OK(t, a.Housekeeper.Purge(ctx))

	status := Must(a.Status.Read(ctx, ""))
	want := app.Housekeeping{LastRunAt: clock.Now(), PurgedRuns: 1, PurgedAlerts: 1}
	Equal(t, "housekeeping", status.Housekeeping, want)
	Equal(t, "kept", []int{status.Archive.Puzzles, status.Outbox.Delivered, status.Alerts.Delivered}, []int{1, 1, 1})
}
