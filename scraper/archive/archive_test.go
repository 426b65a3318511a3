package archive_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func TestStoredMonthOutlivesEachOutage(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		fault fixtures.Fault
		kind  miniwatch.Kind
	}{
		"stopped":    {fault: fixtures.Fault{Drop: true}, kind: scraper.Unreachable},
		"hanging":    {fault: fixtures.Fault{Hang: true}, kind: scraper.Unreachable},
		"500":        {fault: fixtures.Fault{Status: 500}, kind: scraper.Unreachable},
		"403":        {fault: fixtures.Refusal(), kind: scraper.Refused},
		"404":        {fault: fixtures.Fault{Status: 404}, kind: scraper.NotFound},
		"redesigned": {fault: fixtures.Fault{Body: "<html><h1>All new!</h1></html>"}, kind: scraper.Markup},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) { outliveOutage(t, w, tt.fault, tt.kind) })
		})
	}
}

func outliveOutage(t *testing.T, w *world, fault fixtures.Fault, kind miniwatch.Kind) {
	stored := map[int]*puzzle.Puzzle{}
	for n := 1; n <= 15; n++ {
		stored[n], _ = w.get(day(n), archive.Default)
	}
	fetched := time.Now().UTC()
	time.Sleep(24 * time.Hour)
	w.site.Break(fault)

	start := time.Now()
	p, freshness := w.get(newest, archive.Quick)
	Equal(t, "within three seconds", time.Since(start) < 3*time.Second, true)
	Equal(t, "newest", p, stored[15])
	Equal(t, "kind", freshness.Error.Kind, kind)

	p, freshness = w.get(newest, archive.Default)
	Equal(t, "within one request's time", time.Since(start) <= scraper.Timeout, true)
	Equal(t, "newest for a caller who waits", p, stored[15])
	Equal(t, "kind for a caller who waits", freshness.Error.Kind, kind)

	w.requests()
	listing := Must(w.process(scraper.Config{}).Listing(t.Context(), december, archive.Default))
	Equal(t, "entries", len(listing.Entries), 15)
	Equal(t, "the listing is stale", listing.Freshness.Stale, true)
	Equal(t, "the listing's age", listing.Freshness.FetchedAt, fetched)
	Equal(t, "the listing's failure", listing.Freshness.Error.Kind, kind)
	for n, want := range stored {
		got, freshness := w.get(day(n), archive.Default)
		Equal(t, "puzzle", got, want)
		Equal(t, "stale", freshness.Stale, false)
	}
	_, _, err := w.Puzzle(t.Context(), day(16), archive.Default)
	Equal(t, "today's failure", miniwatch.KindOf(err), kind)
	Equal(t, "requests while the failure is remembered", w.requests(), 0)

	p, freshness = w.get(day(3), archive.Refresh)
	Equal(t, "puzzle after a failed refresh", p, stored[3])
	Equal(t, "stale after a failed refresh", freshness.Stale, true)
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
		fetched := time.Now().UTC()
		w.requests()
		time.Sleep(61 * time.Minute)
		_, freshness := w.get(newest, archive.Offline)
		Equal(t, "freshness offline", freshness, miniwatch.Freshness{Stale: true, FetchedAt: fetched})
		Equal(t, "requests offline", w.requests(), 0)

		_, freshness = w.get(newest, archive.Default)
		Equal(t, "freshness", freshness, miniwatch.Freshness{FetchedAt: time.Now().UTC()})
		Equal(t, "requests", w.requests(), 1)
		requests := w.site.TakeRequests()
		Equal(t, "conditional", requests[len(requests)-1].Header.Get("If-None-Match") != "", true)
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
		Equal(t, "entries", len(w.list(december, archive.Default).Entries), 30)
		Equal(t, "a gap before the day is over", w.isGap(december.Day(31)), false)
		time.Sleep(20 * time.Minute)
		Equal(t, "entries", len(w.list(december, archive.Default).Entries), 31)

		p, freshness := w.get(newest, archive.Default)
		Equal(t, "newest on the first of a month", p.Date, december.Day(31))
		Equal(t, "stale", freshness.Stale, false)
		w.requests()
		w.get(newest, archive.Default)
		Equal(t, "requests while the empty month is cached", w.requests(), 0)
	})
}

func TestRefreshNeverLosesWhatWeKnow(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		before := w.list(december, archive.Default)
		w.site.Skip(december.Day(4).Start())
		w.site.SetMarkup(fixtures.ListingJSONChanged)
		Equal(t, "entries", w.list(december, archive.Refresh).Entries, before.Entries)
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

func TestRegistryGuessesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		id := idOf(december.Day(3))
		p, _ := w.get(scraper.Ref{ID: id}, archive.Default)
		Equal(t, "the date that its page gives", p.Date, december.Day(3))
		Equal(t, "date of an id never listed", Must(w.DateOf(t.Context(), id)), puzzle.Date{})
		_, _, err := w.Puzzle(t.Context(), day(3), archive.Offline)
		Equal(t, "not stored", errors.Is(err, archive.ErrNotStored), true)

		w.list(december, archive.Default)
		w.requests()
		Equal(t, "date", Must(w.DateOf(t.Context(), id)), december.Day(3))
		Equal(t, "id", w.idOn(december.Day(3)), id)
		months := Must(w.Months(t.Context()))
		Equal(t, "months", len(months), 81)
		Equal(t, "listed in December", *months[0].Listed, 15)
		Equal(t, "saved in December", months[0].Saved, 1)
		Equal(t, "listed in November", months[1].Listed, nil)
		Equal(t, "requests", w.requests(), 0)
	})
}

func TestAnotherSiteIsRefused(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		mistyped := scraper.Config{BaseURL: "http://mistyped.test"}
		_, _, err := w.process(mistyped).Puzzle(t.Context(), newest, archive.Default)
		Equal(t, "kind", miniwatch.KindOf(err), scraper.Unreachable)
		w.get(newest, archive.Default)
		w.process(scraper.Config{BaseURL: "http://SITE.test:80/"})
		_, err = w.open(mistyped)
		Equal(t, "other site", errors.Is(err, archive.ErrOtherSite), true)
	})
}

func TestDamagedFileIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", "this was never a database, though it is long enough to have a header"} {
		path := filepath.Join(t.TempDir(), "archive.db")
		OK(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := archive.Open(t.Context(), filepath.Dir(path), nil)
		Fails(t, err, path, "is damaged", "restore a backup")
		Equal(t, "content", string(Must(os.ReadFile(path))), content)
	}
}
