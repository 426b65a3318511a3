package daemon_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var seeds = flag.Uint64("seeds", 1, "how many years to simulate")

// The budget of requests to Crosshare a day, retries included.
const (
	averageRequests = 10
	mostRequests    = 100
)

// TestAYearOfFaults runs a daemon with both watches and --daily through random
// faults. Without FULL_TESTS the year is three weeks long.
func TestAYearOfFaults(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inWorld(t, "2027-01-04T12:00:00Z", func(t *testing.T, w *world) {
				y := &year{
					world:   w,
					days:    Size(21, 364),
					start:   time.Now(),
					random:  rand.New(rand.NewPCG(seed, 2027)),
					winners: map[string]float64{},
				}
				y.setUp(seed)
				y.live()
				y.checkTheEnd()
			})
		})
	}
}

type year struct {
	*world
	days   int
	start  time.Time
	random *rand.Rand

	winners           map[string]float64 // elapsed time by puzzle id
	requests, busiest int
	clockChanges      []time.Time
	skews             []time.Duration // after each of clockChanges
	listings          sync.Map        // the minutes, on the daemon's clock, in which Crosshare served a listing
	checks            scheduledChecks
}

// setUp restarts the daemon with one of the kinds of token, and with the services under observation.
func (y *year) setUp(seed uint64) {
	y.stop()
	tokens := []string{fixtures.AppToken, fixtures.GitHubToken, fixtures.MemberToken, fixtures.ActionsToken}
	y.Config.Canary.Token = tokens[seed%uint64(len(tokens))]
	y.Config.Canary.Watches = []string{canary.CrosshareWatch, canary.BoardsWatch}
	y.Config.Logger = slog.New(&watchLog{checks: &y.checks})
	y.Network["hub.test"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer y.checkOpenIssues()
		y.GitHub.ServeHTTP(w, r)
	})
	y.Network["site.test"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		y.Site.ServeHTTP(w, r)
		served := w.Header().Get("Content-Type") != "" // a fault's answer has none
		if served && strings.HasPrefix(r.URL.Path, "/dailyminis/") {
			y.listings.Store(y.Config.Now().Unix()/60, true)
		}
	})
	y.world.start()
	y.Join(y.t, y.App)
}

func (y *year) live() {
	var early footprint
	for n := range y.days {
		y.sleepUpTo(8 * time.Hour)
		y.disturb()
		y.askForTheNewest()
		y.submitSolves()
		y.sleepUpTo(2 * time.Hour)
		if !y.oneIn(4) { // most outages are short
			y.GitHub.Mend()
			y.Boards.Mend()
		}
		time.Sleep(time.Until(y.start.Add(time.Duration(n+1) * day)))
		y.countRequests()
		if n == y.days/4 {
			early = measureFootprint()
		}
	}
	// The tests beside this one share the process, and are over by a quarter of a whole year.
	late := measureFootprint()
	grew := late.goroutines > early.goroutines+8 || late.heap > early.heap+3<<20
	if grew && y.days > 300 {
		y.t.Errorf("the footprint grew from %+v to %+v", early, late)
	}
}

func (y *year) countRequests() {
	today := len(y.Site.TakeRequests())
	y.requests += today
	y.busiest = max(y.busiest, today)
	y.GitHub.TakeRequests()
	y.Boards.TakeRequests()
}

// askForTheNewest checks that no mini is shown under another date, nor as fresher than it is.
func (y *year) askForTheNewest() {
	mini, freshness, err := y.App.Puzzles.Puzzle(y.t.Context(), "newest", archive.Default)
	if err != nil {
		return
	}
	Equal(y.t, "the id of "+mini.Date.String(), mini.ID, fixtures.Daily(mini.Date.Start()).ID)
	now := y.App.Now()
	if mini.Date.After(puzzle.DateOf(now)) {
		y.t.Errorf("at %s the mini of %s is shown", now, mini.Date)
	}
	minute := freshness.FetchedAt.Unix() / 60
	_, servedThen := y.listings.Load(minute)
	_, servedNext := y.listings.Load(minute + 1)
	recent := now.Sub(freshness.FetchedAt).Abs() < 61*time.Minute && time.Since(mini.Date.End()) < day
	trulyFresh := recent && (servedThen || servedNext)
	if !freshness.Stale && !trulyFresh {
		y.t.Errorf("at %s the mini of %s is shown with %+v", now, mini.Date, freshness)
	}
}

// submitSolves submits today's result, and sometimes corrects it. The last one must win.
func (y *year) submitSolves() {
	for range 1 + y.random.IntN(2) {
		elapsed := 3000 + y.random.IntN(99_000)
		body := apptest.Body(time.Now(), time.Now(), elapsed)
		Must(y.App.Results.SubmitBodies(y.t.Context(), "", strings.NewReader(body)))
		y.winners[fixtures.Daily(time.Now()).ID] = float64(elapsed)
		y.sleepUpTo(20 * time.Second) // so that the first is sometimes on its way
	}
}

// checkOpenIssues runs after each request to GitHub.
func (y *year) checkOpenIssues() {
	open := map[string]int{}
	for _, issue := range y.GitHub.Issues() {
		if issue.ClosedAt.IsZero() {
			open[issue.Title]++
		}
		if open[issue.Title] > 1 {
			y.t.Errorf("at %s two issues titled %q are open", time.Now(), issue.Title)
		}
	}
}

func (y *year) checkTheEnd() {
	t := y.t
	if y.requests > averageRequests*max(y.days, 60) || y.busiest > mostRequests {
		t.Errorf("%d requests in %d days, and %d in one day", y.requests, y.days, y.busiest)
	}
	y.checkMondays()

	y.mend()
	time.Sleep(8 * day)
	for id, elapsed := range y.winners {
		Equal(t, id+" on the server", y.Boards.Results("Solver")[id].ElapsedMs, elapsed)
	}
	gaps := Must(y.App.Puzzles.Gaps(t.Context()))
	for date := y.start; date.Before(time.Now()); date = date.Add(day) {
		Equal(t, date.String()+" is taken for a day with no mini", gaps.Has(puzzle.DateOf(date)), false)
	}
	status := Must(y.App.Status.Read(t.Context(), ""))
	Equal(t, "results waiting", status.Outbox.Pending(), 0)
	for _, watched := range status.Watches {
		Equal(t, watched.Watch+"'s health", watched.Health, watch.Healthy)
		Equal(t, watched.Watch+"'s reports waiting", watched.Alerts.Pending(), 0)
	}
	Equal(t, "an issue is still open", strings.Contains(y.issueStates(), "open"), false)
	t.Logf("%.1f requests a day and at most %d, %d issues, %d results, %d puzzles",
		float64(y.requests)/float64(y.days), y.busiest, len(y.GitHub.Issues()), len(y.winners), status.Archive.Puzzles)
}

// checkMondays goes by true time. No week passes without its check, and a
// Monday is checked once unless the clock was changed in the days around it.
func (y *year) checkMondays() {
	const longestGap = 7*day + 2*day // a slow clock and a stopped daemon can each delay it
	checks := y.checks.all()
	last := y.start
	for _, at := range append(checks, time.Now()) {
		if at.Sub(y.seemsMadeAt(last)) > longestGap {
			y.t.Errorf("no scheduled check from %s to %s", last, at)
		}
		last = at
	}

	var mondays canary.Schedule
	for slot := mondays.After(y.start); time.Since(slot) > 2*day; slot = mondays.After(slot) {
		next := mondays.After(slot)
		if countBetween(y.clockChanges, slot.Add(-longestSkew), next) == 0 {
			Equal(y.t, "scheduled checks for "+slot.String(), countBetween(checks, slot, next), 1)
		}
	}
}

func countBetween(times []time.Time, from, to time.Time) (n int) {
	for _, at := range times {
		if !at.Before(from) && at.Before(to) {
			n++
		}
	}
	return n
}

// scheduledChecks is the true times of Crosshare's scheduled checks.
type scheduledChecks struct {
	mu    sync.Mutex
	times []time.Time
}

func (c *scheduledChecks) add(at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.times = append(c.times, at)
}

func (c *scheduledChecks) all() []time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]time.Time(nil), c.times...)
}

// watchLog finds the scheduled checks in the daemon's log, whose times are true ones.
type watchLog struct {
	checks      *scheduledChecks
	ofCrosshare bool
}

func (l *watchLog) Enabled(context.Context, slog.Level) bool { return l.ofCrosshare }

func (l *watchLog) WithGroup(string) slog.Handler { return l }

func (l *watchLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &watchLog{checks: l.checks, ofCrosshare: attrs[0].Equal(slog.String("watch", canary.CrosshareWatch))}
}

func (l *watchLog) Handle(_ context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if attr.Key == "trigger" && attr.Value.String() == string(canary.Scheduled) {
			l.checks.add(record.Time)
		}
	}
	return nil
}

type footprint struct {
	goroutines int
	heap       uint64
}

func measureFootprint() footprint {
	synctest.Wait()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return footprint{goroutines: runtime.NumGoroutine(), heap: memory.HeapAlloc}
}
