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
	w, clock, a := setUp(t)
	w.GitHub.Break(fixtures.Fault{Status: 502})
	for _, markup := range []fixtures.Markup{fixtures.PageChanged, fixtures.Redesigned, 0} {
		w.Site.SetMarkup(markup)
		Contains(t, Must(a.Watches.Selected()[0].Check(t.Context())).Undelivered.Message, "502")
		clock.Advance(time.Hour)
	}
	Equal(t, "warnings", warnings(t, a), "alert_undelivered")

	w.GitHub.Mend()
	restarted := w.Open(t)
	OK(t, restarted.Watches.Selected()[0].FlushReports(t.Context()))
	OK(t, a.Watches.Selected()[0].FlushReports(t.Context()))
	Equal(t, "issues", apptest.Issues(w.GitHub), "closed+0")
	Contains(t, w.GitHub.Issues()[0].Body, "12:00 UTC: ` puzzle degraded (markup)", "13:00 UTC: ` listing fail (markup)", "**Recovered** as of Tue 2026-12-15 14:00")
	Equal(t, "warnings", warnings(t, a), "")
}

func TestGitHubRateLimitBindsLaterRuns(t *testing.T) {
	w, clock, a := setUp(t)
	w.Site.SetMarkup(fixtures.Redesigned)
	w.GitHub.Break(fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"600"}}, Times: 1})
	for range 2 {
		Equal(t, "undelivered", Must(a.Watches.Selected()[0].Check(t.Context())).Undelivered != nil, true)
	}
	Equal(t, "requests", len(w.GitHub.TakeRequests()), 1)
	clock.Advance(10 * time.Minute)
	Equal(t, "issue", Must(a.Watches.Selected()[0].Check(t.Context())).Issue.Number, 1)
}

func TestStartRefusesOnlySettingsThatNeverWorked(t *testing.T) {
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
	_, clock, a := setUp(t)
	health := func() watch.Health { return Must(a.Status.Read(t.Context(), "")).Canary.Health }
	Equal(t, "before any run", health(), watch.Unknown)
	Must(a.Watches.Selected()[0].Check(t.Context()))
	clock.Advance(5 * 24 * time.Hour)
	Equal(t, "on Sunday", health(), watch.Healthy)
	clock.Advance(24 * time.Hour)
	Equal(t, "on Monday at noon", health(), watch.Overdue)
}

func TestHeartbeat(t *testing.T) {
	w, _, _ := setUp(t)
	var pings []string
	w.Network["ping.test"] = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { pings = append(pings, r.URL.RequestURI()) })
	w.Config.Canary.HeartbeatURL = "http://ping.test/secret?create=1"
	a := w.Open(t)
	Must(a.Watches.Selected()[0].Check(t.Context()))
	w.Site.SetMarkup(fixtures.CardsChanged)
	Must(a.Watches.Selected()[0].Check(t.Context()))
	Equal(t, "pings", pings, []string{"/secret?create=1", "/secret/fail?create=1"})
}

func TestHousekeepingKeepsResultsAndPuzzles(t *testing.T) {
	w, clock, a := setUp(t)
	w.Join(t, a)
	Must(a.Watches.Selected()[0].Check(t.Context()))
	Must(a.Puzzles.Get(t.Context(), app.GetRequest{Output: t.TempDir()}))
	a.Results.Deliver(t.Context(), Must(a.Results.SubmitSolve(t.Context(), "", app.Solve{When: "today", Time: "91", Completion: "clean"})))
	clock.Advance(366 * 24 * time.Hour)
	Must(a.Watches.Selected()[0].Check(t.Context()))
	OK(t, a.Housekeeper.Purge(t.Context()))
	status := Must(a.Status.Read(t.Context(), ""))
	Equal(t, "housekeeping", status.Housekeeping, app.Housekeeping{LastRunAt: clock.Now(), PurgedRuns: 1, PurgedAlerts: 1})
	Equal(t, "kept", []int{status.Archive.Puzzles, status.Outbox.Delivered, status.Alerts.Delivered}, []int{1, 1, 1})
}
