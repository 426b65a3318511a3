package daemon_test

import (
	"context"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/daemon"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

const (
	day = 24 * time.Hour
	// poll only serves to notice clock jumps here, and is what a simulated year would spend its time on.
	poll = 6 * time.Hour
)

// world is a daemon with --daily. The services keep true time; its own clock can be off.
type world struct {
	*apptest.World
	*daemon.Daemon
	t    *testing.T
	skew atomic.Int64
	stop func()
}

func inWorld(t *testing.T, start string, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		SleepUntil(start)
		w := &world{World: apptest.New(t, time.Now), t: t}
		w.Config.Pace, w.Config.Canary.WriteGap = scraper.DefaultPace, time.Second
		w.Config.Now = func() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }
		w.start()
		defer func() { w.stop() }()
		test(t, w)
	})
}

func (w *world) start() {
	w.Daemon = Must(daemon.Open(w.t.Context(), daemon.Config{App: w.Config, Daily: true, Poll: poll}))
	ctx, cancel := context.WithCancel(w.t.Context())
	var jobs sync.WaitGroup
	jobs.Go(func() { w.RunJobs(ctx) })
	w.stop = sync.OnceFunc(func() {
		cancel()
		jobs.Wait()
		OK(w.t, w.Close())
	})
}

// issueStates is such as "closed open".
func (w *world) issueStates() string {
	return regexp.MustCompile(`\+\d+`).ReplaceAllString(apptest.Issues(w.GitHub), "")
}

func (w *world) stored(date time.Time) bool {
	_, _, err := w.App.Puzzles.Puzzle(w.t.Context(), date.Format(time.DateOnly), archive.Offline)
	return err == nil
}

func TestSixtyDaysOfDaily(t *testing.T) {
	inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
		start := time.Now()
		SleepUntil("2026-11-29T12:00:00Z")
		w.Site.Break(fixtures.Fault{Status: 503})
		time.Sleep(3 * day)
		w.Site.Mend()
		time.Sleep(time.Until(start.Add(60 * day)))

		for date := start; !date.After(time.Now()); date = date.Add(day) {
			Equal(t, date.String()+" is stored", w.stored(date), true)
		}
		perDay := float64(len(w.Site.TakeRequests())) / 60
		t.Logf("%.2f requests a day, the canary's included", perDay)
		Equal(t, "under 4 requests a day", perDay < 4, true)
	})
}

func TestDailyComesSoonAfterMidnightAndWaitsForALateMini(t *testing.T) {
	inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
		SleepUntil("2026-11-11T00:11:00Z")
		Equal(t, "stored", w.stored(time.Now()), true)
		SleepUntil("2026-11-11T23:00:00Z")
		w.Site.SetDelay(11 * time.Hour) // between the fourth try and the fifth, whatever their jitter
		w.Site.TakeRequests()
		SleepUntil("2026-11-12T18:00:00Z")
		Equal(t, "stored though late", w.stored(time.Now()), true)
		Equal(t, "requests", len(w.Site.TakeRequests()), 6)
		Equal(t, "issues", apptest.Issues(w.GitHub), "")
	})
}

func TestDailyFillsInSevenDays(t *testing.T) {
	inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
		w.stop()
		time.Sleep(20 * day)
		w.start()
		time.Sleep(time.Minute)
		Equal(t, "7 days ago", w.stored(time.Now().Add(-7*day)), true)
		Equal(t, "8 days ago", w.stored(time.Now().Add(-8*day)), false)
	})
}

func TestDriftIsReportedWithinADay(t *testing.T) {
	for _, markup := range []fixtures.Markup{fixtures.Redesigned, fixtures.PageChanged, fixtures.ListingJSONChanged} {
		inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
			time.Sleep(time.Hour)
			w.Site.SetMarkup(markup)
			SleepUntil("2026-11-11T00:15:00Z")
			Equal(t, "issues", apptest.Issues(w.GitHub), "open+0")
			time.Sleep(3 * day)
			Equal(t, "issues after the extra checks", apptest.Issues(w.GitHub), "open+0")
		})
	}
}

func TestDateAloneIsDeliveredOnceCrosshareIsBack(t *testing.T) {
	inWorld(t, "2026-11-10T23:00:00Z", func(t *testing.T, w *world) {
		w.Join(t, w.App)
		time.Sleep(time.Minute)
		w.Site.Break(fixtures.Fault{Drop: true})
		time.Sleep(2 * time.Hour)
		solve := app.Solve{When: "2026-11-11", Time: "91", Completion: "clean"}
		Must(w.App.Results.SubmitSolve(t.Context(), "", solve))
		Equal(t, "held for its id", Must(w.App.Results.Stats(t.Context())).Held, 1)
		time.Sleep(time.Hour)
		w.Site.Mend()
		time.Sleep(7 * time.Hour)
		Equal(t, "on the server", w.Boards.Results("Solver")[fixtures.Daily(time.Now()).ID].ElapsedMs, 91000)
	})
}

func TestStandingsFollowWhatACommandDelivered(t *testing.T) {
	inWorld(t, "2026-11-10T09:00:00Z", func(t *testing.T, w *world) {
		w.Join(t, w.App)
		time.Sleep(time.Hour + time.Second)
		command := Must(app.New(w.Config))
		Must(command.Results.SubmitSolve(t.Context(), "", app.Solve{When: "today", Time: "91"}))
		Equal(t, "delivered", Must(command.Results.Flush(t.Context())).Delivered, 1)
		OK(t, command.Close())

		time.Sleep(2 * poll)
		stored := Must(w.App.Results.StoredStandings(t.Context()))
		Equal(t, "clean solves", stored[0].Boards[0].MyWeekly.CleanSolves, 1)
	})
}
