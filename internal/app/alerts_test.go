package app_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func setUp(t *testing.T) (*apptest.World, *Clock, *app.App) {
	clock := NewClock(RecordedAt)
	w := apptest.New(t, clock.Now)
	return w, clock, w.Open(t)
}

func warnings(t *testing.T, a *app.App) string {
	var kinds []string
	for _, warning := range Must(a.Status(t.Context(), "")).Warnings {
		kinds = append(kinds, string(warning.Kind))
	}
	return strings.Join(kinds, " ")
}

func TestBacklogArrivesOnceAsOneSummary(t *testing.T) {
	w, clock, a := setUp(t)
	w.GitHub.Break(fixtures.Fault{Status: 502})
	for _, markup := range []fixtures.Markup{fixtures.PageChanged, fixtures.Redesigned, 0} {
		w.Site.SetMarkup(markup)
		Contains(t, Must(a.RunCanary(t.Context())).Undelivered.Message, "502")
		clock.Advance(time.Hour)
	}
	Equal(t, "warnings", warnings(t, a), "no_repo alert_undelivered")

	w.GitHub.Mend()
	restarted := w.Open(t)
	OK(t, restarted.FlushAlerts(t.Context()))
	OK(t, a.FlushAlerts(t.Context()))
	Equal(t, "issues", apptest.Issues(w.GitHub), "closed+0")
	Contains(t, w.GitHub.Issues()[0].Body, "12:00 UTC: ` puzzle degraded (markup)", "13:00 UTC: ` listing fail (markup)", "**Recovered** as of Tue 2026-12-15 14:00")
	Equal(t, "warnings", warnings(t, a), "")
}

func TestGitHubRateLimitBindsLaterRuns(t *testing.T) {
	w, clock, a := setUp(t)
	w.Site.SetMarkup(fixtures.Redesigned)
	w.GitHub.Break(fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"600"}}, Times: 1})
	for range 2 {
		Equal(t, "undelivered", Must(a.RunCanary(t.Context())).Undelivered != nil, true)
	}
	Equal(t, "requests", len(w.GitHub.TakeRequests()), 1)
	clock.Advance(10 * time.Minute)
	Equal(t, "issue", Must(a.RunCanary(t.Context())).Issue.Number, 1)
}

func TestStartRefusesOnlySettingsThatNeverWorked(t *testing.T) {
	w, clock, a := setUp(t)
	w.GitHub.Break(fixtures.Fault{Status: 401, Times: 1})
	Fails(t, a.VerifyGitHub(t.Context()), "check that the token is valid")
	w.GitHub.Break(fixtures.Fault{Status: 503, Times: 1})
	OK(t, a.VerifyGitHub(t.Context()))

	w.GitHub.SetTokenExpiry(clock.Now().AddDate(0, 0, 20))
	OK(t, a.VerifyGitHub(t.Context()))
	w.GitHub.Break(fixtures.Fault{Status: 401})
	OK(t, a.VerifyGitHub(t.Context()))
	Equal(t, "warnings", warnings(t, a), "")
	clock.Advance(7 * 24 * time.Hour)
	Equal(t, "warnings", warnings(t, a), "token_expiring")
}

func TestOverdueIsNeverHealthy(t *testing.T) {
	_, clock, a := setUp(t)
	health := func() app.Health { return Must(a.Status(t.Context(), "")).Canary.Health }
	Equal(t, "before any run", health(), app.Unknown)
	Must(a.RunCanary(t.Context()))
	clock.Advance(5 * 24 * time.Hour)
	Equal(t, "on Sunday", health(), app.Healthy)
	clock.Advance(24 * time.Hour)
	Equal(t, "on Monday at noon", health(), app.Overdue)
}

func TestHeartbeat(t *testing.T) {
	w, _, _ := setUp(t)
	var pings []string
	w.Network["ping.test"] = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { pings = append(pings, r.URL.RequestURI()) })
	w.Config.Canary.HeartbeatURL = "http://ping.test/secret?create=1"
	a := w.Open(t)
	Must(a.RunCanary(t.Context()))
	w.Site.SetMarkup(fixtures.CardsChanged)
	Must(a.RunCanary(t.Context()))
	Equal(t, "pings", pings, []string{"/secret?create=1", "/secret/fail?create=1"})
}

func TestHousekeepingKeepsResultsAndPuzzles(t *testing.T) {
	w, clock, a := setUp(t)
	w.Join(t, a)
	Must(a.RunCanary(t.Context()))
	Must(a.Get(t.Context(), app.GetRequest{Output: t.TempDir()}))
	a.Deliver(t.Context(), Must(a.SubmitSolve(t.Context(), "", app.Solve{When: "today", Time: "91", Completion: "clean"})))
	clock.Advance(366 * 24 * time.Hour)
	Must(a.RunCanary(t.Context()))
	OK(t, a.Housekeep(t.Context()))
	status := Must(a.Status(t.Context(), ""))
	Equal(t, "housekeeping", status.Housekeeping, app.Housekeeping{LastRunAt: clock.Now(), PurgedRuns: 1, PurgedAlerts: 1})
	Equal(t, "kept", []int{status.Archive.Puzzles, status.Outbox.Delivered, status.Alerts.Delivered}, []int{1, 1, 1})
}

func TestPassing404DoesNotStrandAResult(t *testing.T) {
	w, clock, a := setUp(t)
	w.Join(t, a)
	w.Site.Break(fixtures.Fault{Status: 404})
	queued := Must(a.SubmitSolve(t.Context(), "", app.Solve{When: "yesterday", Time: "91", Completion: "clean"}))
	Equal(t, "reason", a.Deliver(t.Context(), queued).Entries[0].Reason, "awaiting_id")
	w.Site.Mend()
	clock.Advance(time.Hour)
	Equal(t, "state", Must(a.FlushAll(t.Context())).Entries[0].State, "delivered")
}

func TestDamagedArchiveDoesNotBlockResults(t *testing.T) {
	w, clock, a := setUp(t)
	OK(t, os.WriteFile(filepath.Join(w.Config.DataDir, "archive.db"), []byte(strings.Repeat("damage ", 100)), 0o600))
	w.Join(t, a)
	queued := Must(a.SubmitBodies(t.Context(), "", strings.NewReader(apptest.Body(clock.Now(), clock.Now(), 91000))))
	Equal(t, "state", a.Deliver(t.Context(), queued).Entries[0].State, "delivered")
	_, err := a.Status(t.Context(), "")
	Fails(t, err, "archive.db is damaged")
}
