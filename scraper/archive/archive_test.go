package archive_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var (
	newest   = scraper.Ref{}
	december = scraper.Month{Year: 2026, Month: time.December}
)

type world struct {
	*archive.Archive
	t    *testing.T
	site *fixtures.Crosshare
	dir  string
}

// inWorld runs a test at noon on 2026-12-15, on a clock that skips waits.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		SleepUntil(RecordedAt)
		w := &world{t: t, site: fixtures.NewCrosshare(time.Now), dir: t.TempDir()}
		w.Archive = Must(w.open("http://site.test"))
		test(t, w)
	})
}

// open stands for another process.
func (w *world) open(url string) (*archive.Archive, error) {
	client := Must(scraper.New(scraper.Config{BaseURL: url, Pace: scraper.NoPace, Transport: fixtures.Network{"site.test": w.site}}))
	a, err := archive.Open(w.t.Context(), w.dir, client)
	if err == nil {
		w.t.Cleanup(func() { OK(w.t, a.Close()) })
	}
	return a, err
}

func (w *world) get(ref scraper.Ref, mode archive.Mode) (*puzzle.Puzzle, miniwatch.Freshness) {
	w.t.Helper()
	p, freshness, err := w.Puzzle(w.t.Context(), ref, mode)
	OK(w.t, err)
	return p, freshness
}

func (w *world) requests() int { return len(w.site.TakeRequests()) }

func day(n int) scraper.Ref { return scraper.Ref{Date: december.Day(n)} }

func TestStoredMonthOutlivesEachOutage(t *testing.T) {
	for name, tt := range map[string]struct {
		fault fixtures.Fault
		kind  miniwatch.Kind
	}{
		"stopped":    {fixtures.Fault{Drop: true}, scraper.Unreachable},
		"hanging":    {fixtures.Fault{Hang: true}, scraper.Unreachable},
		"500":        {fixtures.Fault{Status: 500}, scraper.Unreachable},
		"403":        {fixtures.Refusal(), scraper.Refused},
		"404":        {fixtures.Fault{Status: 404}, scraper.NotFound},
		"redesigned": {fixtures.Fault{Body: "<html><h1>All new!</h1></html>"}, scraper.Markup},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				stored := map[int]*puzzle.Puzzle{}
				for n := 1; n <= 15; n++ {
					stored[n], _ = w.get(day(n), archive.Default)
				}
				fetched := time.Now().UTC()
				time.Sleep(24 * time.Hour)
				w.site.Break(tt.fault)

				start := time.Now()
				p, freshness := w.get(newest, archive.Default)
				Equal(t, "within three seconds", time.Since(start) < 3*time.Second, true)
				Equal(t, "newest", p, stored[15])
				Equal(t, "kind", freshness.Error.Kind, tt.kind)

				time.Sleep(scraper.Timeout)
				w.requests()
				listing := Must(Must(w.open("http://site.test")).Listing(t.Context(), december, archive.Default))
				Equal(t, "listing", []any{len(listing.Entries), listing.Freshness.Stale, listing.Freshness.FetchedAt, listing.Freshness.Error.Kind},
					[]any{15, true, fetched, tt.kind})
				for n, want := range stored {
					got, freshness := w.get(day(n), archive.Default)
					Equal(t, "puzzle", got, want)
					Equal(t, "stale", freshness.Stale, false)
				}
				_, _, err := w.Puzzle(t.Context(), day(16), archive.Default)
				Equal(t, "today's failure", miniwatch.KindOf(err), tt.kind)
				Equal(t, "requests while the failure is remembered", w.requests(), 0)

				p, freshness = w.get(day(3), archive.Refresh)
				Equal(t, "after a failed refresh", []any{p, freshness.Stale}, []any{stored[3], true})
			})
		})
	}
}

func TestConcurrentColdCallsShareRequests(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var callers sync.WaitGroup
		for range 50 {
			callers.Go(func() { w.get(newest, archive.Default) })
		}
		callers.Wait()
		Equal(t, "requests", w.requests(), 2)
		w.get(newest, archive.Default)
		Equal(t, "requests of a later call", w.requests(), 0)
	})
}

func TestListingIsRevalidated(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.get(newest, archive.Default)
		w.requests()
		time.Sleep(61 * time.Minute)
		_, freshness := w.get(newest, archive.Offline)
		Equal(t, "offline", []any{freshness.Stale, freshness.Error == nil, w.requests()}, []any{true, true, 0})

		_, freshness = w.get(newest, archive.Default)
		Equal(t, "freshness", freshness, miniwatch.Freshness{FetchedAt: time.Now().UTC()})
		requests := w.site.TakeRequests()
		Equal(t, "one conditional request", len(requests) == 1 && requests[0].Header.Get("If-None-Match") != "", true)
	})
}

func TestCacheTimeHidesNeitherMidnightNorTheMonthsEnd(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		SleepUntil("2026-12-15T23:50:00Z")
		w.get(newest, archive.Default)
		time.Sleep(20 * time.Minute)
		p, _ := w.get(newest, archive.Default)
		Equal(t, "newest", p.Date, december.Day(16))

		SleepUntil("2026-12-31T23:50:00Z")
		w.site.SetDelay(23*time.Hour + 55*time.Minute)
		Equal(t, "entries", len(Must(w.Listing(t.Context(), december, archive.Default)).Entries), 30)
		Equal(t, "a gap before the day is over", Must(w.Gaps(t.Context())).Has(december.Day(31)), false)
		time.Sleep(20 * time.Minute)
		Equal(t, "entries", len(Must(w.Listing(t.Context(), december, archive.Default)).Entries), 31)

		p, freshness := w.get(newest, archive.Default)
		Equal(t, "newest on the first of a month", []any{p.Date, freshness.Stale}, []any{december.Day(31), false})
	})
}

func TestRefreshNeverLosesWhatWeKnow(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		before := Must(w.Listing(t.Context(), december, archive.Default))
		w.site.Skip(december.Day(4).Start())
		w.site.SetMarkup(fixtures.ListingJSONChanged)
		Equal(t, "entries", Must(w.Listing(t.Context(), december, archive.Refresh)).Entries, before.Entries)
		Equal(t, "drift", len(w.Drift()), 1)
	})
}

func TestLossyCopyIsReplaced(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.SetMarkup(fixtures.PageChanged)
		p, _ := w.get(day(2), archive.Default)
		Equal(t, "lossy", p.Lossy, true)
		w.site.SetMarkup(0)
		p, _ = w.get(day(2), archive.Default)
		Equal(t, "lossy once the page works", p.Lossy, false)
		w.site.SetMarkup(fixtures.PageChanged)
		p, _ = w.get(day(2), archive.Refresh)
		Equal(t, "lossy after a failed refresh", p.Lossy, false)
	})
}

func TestRefusalBindsEveryProcess(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Break(fixtures.Refusal())
		_, _, err := w.Puzzle(t.Context(), newest, archive.Default)
		Equal(t, "kind", miniwatch.KindOf(err), scraper.Refused)
		w.site.Mend()
		w.requests()
		time.Sleep(30 * 24 * time.Hour)

		other := Must(w.open("http://site.test"))
		_, _, err = other.Puzzle(t.Context(), day(1), archive.Default)
		Equal(t, "a month later", []any{miniwatch.KindOf(err), w.requests()}, []any{scraper.Refused, 0})
		Must(other.Live().Recent(t.Context()))
		w.get(day(1), archive.Default)
	})
}

func TestRetryAfterBindsEveryProcess(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Break(fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"3600"}}, Times: 1})
		other := Must(w.open("http://site.test"))
		for _, a := range []*archive.Archive{w.Archive, other} {
			_, _, err := a.Puzzle(t.Context(), newest, archive.Refresh)
			Fails(t, err, "wait until")
		}
		Equal(t, "requests", w.requests(), 1)
		time.Sleep(time.Hour)
		w.get(newest, archive.Default)
	})
}

func TestRegistryGuessesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		id := fixtures.Daily(december.Day(3).Start()).ID
		p, _ := w.get(scraper.Ref{ID: id}, archive.Default)
		Equal(t, "date of an id never listed", p.Date, puzzle.Date{})
		_, _, err := w.Puzzle(t.Context(), day(3), archive.Offline)
		Equal(t, "not stored", errors.Is(err, archive.ErrNotStored), true)

		Must(w.Listing(t.Context(), december, archive.Default))
		w.requests()
		Equal(t, "date", Must(w.DateOf(t.Context(), id)), december.Day(3))
		Equal(t, "id", Must(w.On(t.Context(), december.Day(3))).ID, id)
		months := Must(w.Months(t.Context()))
		Equal(t, "months", []any{len(months), *months[0].Listed, months[0].Saved, months[1].Listed == nil}, []any{81, 15, 1, true})
		Equal(t, "requests", w.requests(), 0)
	})
}

func TestAnotherSiteIsRefused(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		_, _, err := Must(w.open("http://mistyped.test")).Puzzle(t.Context(), newest, archive.Default)
		Equal(t, "kind", miniwatch.KindOf(err), scraper.Unreachable)
		w.get(newest, archive.Default)
		Must(w.open("http://SITE.test:80/"))
		_, err = w.open("http://mistyped.test")
		Equal(t, "other site", errors.Is(err, archive.ErrOtherSite), true)
	})
}

func TestDamagedFileIsLeftAlone(t *testing.T) {
	for _, content := range []string{"", "this was never a database, though it is long enough to have a header"} {
		path := filepath.Join(t.TempDir(), "archive.db")
		OK(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := archive.Open(t.Context(), filepath.Dir(path), nil)
		Fails(t, err, path, "is damaged", "restore a backup")
		Equal(t, "content", string(Must(os.ReadFile(path))), content)
	}
}
