package daemon_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var seeds = flag.Uint64("seeds", 1, "how many years to simulate")

// The budget of requests to Crosshare a day, retries included. On the worst day
// six downloads and six canary runs make seven each, and missed days the rest.
const (
	averageRequests = 10
	mostRequests    = 100
)

func TestAYearOfFaults(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inWorld(t, "2027-01-04T12:00:00Z", func(t *testing.T, w *world) {
				y := &year{world: w, random: rand.New(rand.NewPCG(seed, 2027)), winners: map[string]float64{}}
				y.run(t)
			})
		})
	}
}

type year struct {
	*world
	random            *rand.Rand
	winners           map[string]float64 // elapsed time by puzzle id
	requests, busiest int
	listings          sync.Map // the minutes, on the daemon's clock, in which Crosshare served a listing
}

func (y *year) run(t *testing.T) {
	y.watchServices(t)
	y.Join(t, y.App)
	start := time.Now()
	var goroutines int
	var heap uint64
	for n := range 364 {
		y.disturb()
		y.useIt(t)
		if time.Sleep(time.Duration(y.random.Int64N(int64(2 * time.Hour)))); y.random.IntN(4) > 0 { // most outages are short
			y.GitHub.Mend()
			y.Boards.Mend()
		}
		time.Sleep(time.Until(start.Add(time.Duration(n+1) * day)))
		today := len(y.Site.TakeRequests())
		y.GitHub.TakeRequests()
		y.Boards.TakeRequests()
		y.requests, y.busiest = y.requests+today, max(y.busiest, today)
		if n == 90 {
			goroutines, heap = y.footprint()
		}
	}
	laterGoroutines, laterHeap := y.footprint()
	if laterGoroutines > goroutines+8 || laterHeap > heap+2<<20 {
		t.Errorf("goroutines went from %d to %d, and the heap from %d to %d", goroutines, laterGoroutines, heap, laterHeap)
	}
	if y.requests > averageRequests*364 || y.busiest > mostRequests {
		t.Errorf("%d requests in the year, and %d in one day", y.requests, y.busiest)
	}
	y.checkMondays(t, start)

	y.mend()
	y.skew.Store(0)
	time.Sleep(8 * day)
	for id, elapsed := range y.winners {
		Equal(t, id+" on the server", y.Boards.Results("Solver")[id].ElapsedMs, elapsed)
	}
	status := Must(y.App.Status.Read(t.Context(), ""))
	Equal(t, "at the end", fmt.Sprintln(status.Canary.Health, status.Outbox.Pending(), status.Alerts.Pending(), y.openIssues()), "healthy 0 0 0\n")
	t.Logf("%.1f requests a day and at most %d, %d issues, %d results, %d puzzles", float64(y.requests)/364, y.busiest, len(y.GitHub.Issues()), len(y.winners), status.Archive.Puzzles)
}

// watchServices sees each request as the services do. It runs while the jobs are stopped.
func (y *year) watchServices(t *testing.T) {
	y.stop()
	y.Network["hub.test"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() { Equal(t, "at most one open issue", y.openIssues() <= 1, true) }()
		y.GitHub.ServeHTTP(w, r)
	})
	y.Network["site.test"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A fault's answer has no Content-Type.
		if y.Site.ServeHTTP(w, r); strings.HasPrefix(r.URL.Path, "/dailyminis/") && w.Header().Get("Content-Type") != "" {
			y.listings.Store(y.Config.Now().Unix()/60, true)
		}
	})
	y.start()
}

func (y *year) openIssues() int { return strings.Count(apptest.Issues(y.GitHub), "open") }

func (y *year) mend() {
	y.Site.Mend()
	y.Site.SetMarkup(0)
	y.Site.SetDelay(0)
	y.GitHub.Mend()
	y.Boards.Mend()
	y.Boards.SetMinimum("")
}

func (y *year) disturb() {
	time.Sleep(time.Duration(y.random.Int64N(int64(8 * time.Hour))))
	if y.random.IntN(2) == 0 {
		y.mend()
	}
	limited := fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {fmt.Sprint(y.random.IntN(20_000))}}, Times: 2}
	faults := []fixtures.Fault{{Status: 500}, {Hang: true}, {Drop: true}, {Cut: true}, limited, {Status: 502, Landed: true}, {Drop: true, Landed: true, Method: "POST"}}
	for _, service := range []*fixtures.Switches{&y.Site.Switches, &y.GitHub.Switches, &y.Boards.Switches} {
		if y.random.IntN(10) == 0 {
			service.Break(faults[y.random.IntN(len(faults))])
		}
	}
	switch y.random.IntN(40) {
	case 0, 1:
		y.Site.SetMarkup(fixtures.Markup(y.random.IntN(32)))
	case 2:
		y.Site.Break(fixtures.Refusal())
	case 3:
		y.Site.SetDelay(14 * time.Hour)
	case 4:
		y.Boards.SetMinimum("99.0.0")
	case 5, 6:
		y.skew.Store(y.random.Int64N(int64(20*time.Hour)) - int64(10*time.Hour))
	case 7, 8, 9:
		y.stop()
		time.Sleep(time.Duration(y.random.Int64N(int64(15 * time.Hour))))
		y.start()
	}
}

// useIt asks for the newest mini, and submits a solve, sometimes twice.
func (y *year) useIt(t *testing.T) {
	p, freshness, err := y.App.Puzzles.Puzzle(t.Context(), "newest", archive.Default)
	now := y.App.Now()
	if err == nil {
		Equal(t, "the id of "+p.Date.String(), p.ID, fixtures.Daily(p.Date.Start()).ID)
		_, servedThen := y.listings.Load(freshness.FetchedAt.Unix() / 60)
		_, servedNext := y.listings.Load(freshness.FetchedAt.Unix()/60 + 1)
		trulyFresh := (servedThen || servedNext) && now.Sub(freshness.FetchedAt).Abs() < 61*time.Minute && now.Sub(p.Date.End()) < day
		if p.Date.After(puzzle.DateOf(now)) || !freshness.Stale && !trulyFresh {
			t.Errorf("at %s the mini of %s is shown with %+v", now, p.Date, freshness)
		}
	}
	// Completions only move on, whatever the daemon's clock does, so the last submission wins.
	for range 1 + y.random.IntN(2) {
		elapsed := 3000 + y.random.IntN(99_000)
		Must(y.App.Results.SubmitBodies(t.Context(), "", strings.NewReader(apptest.Body(time.Now(), time.Now(), elapsed))))
		y.winners[fixtures.Daily(time.Now()).ID] = float64(elapsed)
	}
}

func (y *year) checkMondays(t *testing.T, start time.Time) {
	runs := slices.DeleteFunc(Must(y.App.Runs.List(t.Context(), "", 10_000)).Runs, func(run canary.Run) bool { return run.Trigger != canary.Scheduled })
	schedule := Must(canary.ParseSchedule(canary.DefaultSchedule))
	for slot := schedule.After(start); slot.Before(time.Now().Add(-2 * day)); slot = schedule.After(slot) {
		checks := 0
		for _, run := range runs {
			if !run.StartedAt.Before(slot) && run.StartedAt.Before(schedule.After(slot)) {
				checks++
			}
		}
		Equal(t, "scheduled checks for "+slot.String(), checks, 1)
	}
}

func (y *year) footprint() (goroutines int, heap uint64) {
	synctest.Wait()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return runtime.NumGoroutine(), memory.HeapAlloc
}
