package daemon_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func TestTwoWatchesKeepTwoIssues(t *testing.T) {
	inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
		w.stop()
		w.Config.Canary.Watches = []string{canary.CrosshareWatch, canary.BoardsWatch}
		w.start()
		time.Sleep(time.Hour)

		w.Boards.Break(fixtures.BoardsError(http.StatusInternalServerError, "internal_error"))
		SleepUntil("2026-11-11T07:25:00Z")
		Equal(t, "issues before the outage is confirmed", apptest.Issues(w.GitHub), "")
		time.Sleep(5 * time.Minute)
		Equal(t, "issues with Boards down", apptest.Issues(w.GitHub), "open+0")

		w.Site.SetMarkup(fixtures.TagReordered)
		w.GitHub.Break(fixtures.Fault{Status: http.StatusBadGateway})
		SleepUntil("2026-11-16T06:20:00Z")
		w.stop()
		w.GitHub.Mend()
		w.start()
		time.Sleep(30 * time.Minute)
		issues := w.GitHub.Issues()
		Equal(t, "titles", []string{issues[0].Title, issues[1].Title},
			[]string{"Challenge Boards canary failing", "Crosshare canary failing"})
		Equal(t, "states with both failing", w.issueStates(), "open open")

		w.Boards.Mend()
		time.Sleep(day)
		Equal(t, "states with Boards back", w.issueStates(), "closed open")
		watches := Must(w.App.Status.Read(t.Context(), "")).Watches
		Equal(t, "health", []watch.Health{watches[0].Health, watches[1].Health},
			[]watch.Health{watch.Failing, watch.Healthy})

		w.Site.SetMarkup(0)
		time.Sleep(day)
		Equal(t, "states with both back", w.issueStates(), "closed closed")
	})
}

func TestOne403DoesNotBlockDownloadsUntilMonday(t *testing.T) {
	inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
		time.Sleep(time.Hour)
		w.Site.Break(fixtures.Fault{Status: http.StatusForbidden, Body: "Blocked by the proxy", Times: 1})
		SleepUntil("2026-11-11T03:00:00Z")
		Equal(t, "stored", w.stored(time.Now()), true)
		Equal(t, "issues", apptest.Issues(w.GitHub), "")
	})
}

func TestARefusalThatAnotherProcessMetOpensTheIssue(t *testing.T) {
	inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
		time.Sleep(time.Hour)
		w.Site.Break(fixtures.Refusal())
		_, _, err := w.Open(t).Puzzles.Puzzle(t.Context(), "2026-10-01", archive.Default)
		Equal(t, "refused", errors.Is(err, miniwatch.Refused), true)
		Equal(t, "health at once", Must(w.App.Status.Read(t.Context(), "")).Canary.Health, watch.Degraded)

		time.Sleep(poll)
		Equal(t, "issues", apptest.Issues(w.GitHub), "open+0")
	})
}

func TestARequestedCheckOutlivesItsCallerAndIsShared(t *testing.T) {
	inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
		time.Sleep(time.Hour)
		w.Site.SetLatency(200 * time.Millisecond)
		crosshare := w.App.Watches.Selected()[0]
		first := Must(crosshare.Request())
		second := Must(crosshare.Request())
		Equal(t, "running", Must(w.App.Status.Read(t.Context(), "")).Canary.Running, true)

		Equal(t, "the same run", Must(second.Wait(t.Context())).ID, Must(first.Wait(t.Context())).ID)
		_, err := crosshare.Request()
		Equal(t, "a third press is too soon", errors.Is(err, miniwatch.TooSoon), true)
	})
}
