package archive_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func (w *world) blocked() *miniwatch.Problem {
	return Must(w.Summary(w.t.Context(), time.Now())).Blocked
}

func TestRefusalBindsEveryProcess(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Break(fixtures.Refusal())
		_, _, err := w.Puzzle(t.Context(), newest, archive.Default)
		Equal(t, "kind", miniwatch.KindOf(err), scraper.Refused)
		w.site.Mend()
		w.requests()
		time.Sleep(30 * 24 * time.Hour)

		other := w.process(scraper.Config{Contact: "another@example.org"})
		_, _, err = other.Puzzle(t.Context(), day(1), archive.Default)
		Equal(t, "kind a month later", miniwatch.KindOf(err), scraper.Refused)
		Equal(t, "requests", w.requests(), 0)
		Equal(t, "signals of drift in the other process", len(other.Drift()), 1)

		Must(other.Live().Recent(t.Context()))
		w.get(day(1), archive.Default)
	})
}

func TestProxyRefusalIsBriefAndVisible(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Break(fixtures.Fault{Status: 403, Body: "<h1>Blocked by policy</h1>", Times: 1})
		for _, ref := range []scraper.Ref{newest, {Date: november.Day(1)}} {
			_, _, err := w.Puzzle(t.Context(), ref, archive.Default)
			Equal(t, "kind", miniwatch.KindOf(err), scraper.Refused)
		}
		Equal(t, "requests", w.requests(), 1)
		Equal(t, "signals of drift", len(w.Drift()), 1)
		Equal(t, "blocked", w.blocked() != nil, true)

		time.Sleep(5 * time.Minute)
		Equal(t, "blocked later", w.blocked(), nil)
		w.get(newest, archive.Default)
	})
}

func TestRefusalOfAContactEndsWithThatContact(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		unlucky := w.process(scraper.Config{Contact: "https://github.com/you/Crossword-Scraper"})
		for range 2 {
			_, _, err := unlucky.Puzzle(t.Context(), newest, archive.Default)
			Fails(t, err, `"scraper"`, "--contact")
		}
		Equal(t, "requests", w.requests(), 1)
		w.get(newest, archive.Default)
	})
}

func TestRetryAfterBindsEveryProcess(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Break(fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"3600"}}, Times: 1})
		for _, a := range []*archive.Archive{w.Archive, w.process(scraper.Config{})} {
			_, _, err := a.Puzzle(t.Context(), newest, archive.Refresh)
			Fails(t, err, "wait until")
		}
		_, err := w.Live().Recent(t.Context())
		Fails(t, err, "wait until")
		Equal(t, "requests", w.requests(), 1)

		time.Sleep(time.Hour)
		w.get(newest, archive.Default)
	})
}

func TestPaceBindsEveryProcess(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		start := time.Now()
		for n := 1; n <= 9; n++ {
			process := w.process(scraper.Config{Pace: time.Second})
			_, _, err := process.Puzzle(t.Context(), day(n), archive.Default)
			OK(t, err)
		}
		Equal(t, "requests", w.requests(), 10)
		Equal(t, "time", time.Since(start), 6*time.Second)
	})
}

func TestCrowdOfCallersIsNoOutage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		daemon := w.process(scraper.Config{Pace: time.Second})
		var callers sync.WaitGroup
		defer callers.Wait()
		for n := range 40 {
			callers.Go(func() {
				_, _, err := daemon.Puzzle(t.Context(), scraper.Ref{ID: fmt.Sprint("unknown", n)}, archive.Default)
				Equal(t, "blamed on the site", miniwatch.KindOf(err) == scraper.Unreachable, false)
			})
		}
		synctest.Wait()

		_, _, err := daemon.Puzzle(t.Context(), newest, archive.Default)
		Equal(t, "kind for one more caller", miniwatch.KindOf(err), miniwatch.TooSoon)

		start := time.Now()
		_, err = daemon.Live().Recent(t.Context())
		OK(t, err)
		Equal(t, "the canary's wait", time.Since(start), time.Second)

		// A process with no pace finds that the full queue was not remembered as a failure.
		w.get(newest, archive.Default)
	})
}

func TestImpossibleMonthsAreNeitherFetchedNorStored(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, typed := range []string{"1995-01", "2020-03", "2027-01", "9999-01"} {
			month := Must(scraper.ParseMonth(typed))
			Equal(t, "entries of "+typed, w.list(month, archive.Refresh).Entries, []archive.Entry{})
			_, _, err := w.Puzzle(t.Context(), scraper.Ref{Date: month.Day(5)}, archive.Default)
			Equal(t, "kind for a day of "+typed, miniwatch.KindOf(err), scraper.NotFound)
		}
		Equal(t, "requests", w.requests(), 0)
		Equal(t, "months", Must(w.Summary(t.Context(), time.Now())).Months, 0)
	})
}

func TestSlowSiteGivesTodaysMini(t *testing.T) {
	t.Parallel()
	for _, delay := range []time.Duration{3 * time.Second, 11 * time.Second} {
		t.Run(delay.String(), func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.get(newest, archive.Default)
				time.Sleep(24 * time.Hour)
				w.site.SetLatency(delay)

				p, freshness := w.get(newest, archive.Default)
				Equal(t, "date", p.Date, december.Day(16))
				Equal(t, "stale", freshness.Stale, false)
			})
		})
	}
}
