package archive_test

import (
	"cmp"
	"net/http"
	"sync/atomic"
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
	november = scraper.Month{Year: 2026, Month: time.November}
	december = scraper.Month{Year: 2026, Month: time.December}
)

func day(n int) scraper.Ref { return scraper.Ref{Date: december.Day(n)} }

// world is an archive and the site that fills it.
type world struct {
	*archive.Archive
	t    *testing.T
	site *fixtures.Crosshare
	dir  string
	seen atomic.Int64 // requests, those that the site turns away unread included

	sendsDate bool // whether answers tell the site's time
}

// inWorld runs a test at noon on 2026-12-15, on a clock that skips waits.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		SleepUntil(RecordedAt)
		test(t, newWorld(t, fixtures.NewCrosshare(time.Now)))
	})
}

func newWorld(t *testing.T, site *fixtures.Crosshare) *world {
	w := &world{t: t, site: site, dir: t.TempDir()}
	w.Archive = w.process(scraper.Config{})
	return w
}

func (w *world) ServeHTTP(answer http.ResponseWriter, r *http.Request) {
	w.seen.Add(1)
	if w.sendsDate {
		answer.Header().Set("Date", time.Now().UTC().Format(http.TimeFormat))
	}
	w.site.ServeHTTP(answer, r)
}

// process opens the archive as another process would.
func (w *world) process(config scraper.Config) *archive.Archive { return Must(w.open(config)) }

func (w *world) open(config scraper.Config) (*archive.Archive, error) {
	config.BaseURL = cmp.Or(config.BaseURL, "http://site.test")
	config.Pace = cmp.Or(config.Pace, scraper.NoPace)
	config.Transport = fixtures.Network{"site.test": w}
	a, err := archive.Open(w.t.Context(), w.dir, Must(scraper.New(config)))
	if err != nil {
		return nil, err
	}
	w.t.Cleanup(func() { OK(w.t, a.Close()) })
	return a, nil
}

func (w *world) get(ref scraper.Ref, mode archive.Mode) (*puzzle.Puzzle, miniwatch.Freshness) {
	w.t.Helper()
	p, freshness, err := w.Puzzle(w.t.Context(), ref, mode)
	OK(w.t, err)
	return p, freshness
}

func (w *world) list(month scraper.Month, mode archive.Mode) archive.Listing {
	w.t.Helper()
	listing, err := w.Listing(w.t.Context(), month, mode)
	OK(w.t, err)
	return listing
}

// requests counts the requests since it was last called.
func (w *world) requests() int { return int(w.seen.Swap(0)) }
