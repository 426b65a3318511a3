package app_test

import (
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func TestDailySkipsNothingAfterAFastClock(t *testing.T) {
	t.Parallel()
	const lead = 5 * 24 * time.Hour
	for name, wait := range map[string]time.Duration{
		"while the stamp is ahead": 3 * 24 * time.Hour,
		"just as it passes":        lead + time.Minute,
		"after it has passed":      lead + 24*time.Hour,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, clock, a := setUp(t)
			w.Config.Now = func() time.Time { return clock.Now().Add(lead) }
			listMonths(t, w.Open(t), "2026-12")

			clock.Advance(wait)
			OK(t, a.Puzzles.Daily().Fetch(t.Context()))
			Equal(t, "minis stored", Must(a.Puzzles.Months(t.Context())).Months[0].Saved, 8)
		})
	}
}

func TestDailyAsksOnceForAPack(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	w.Site.Publish(clock.Now(), fixtures.Awkward()["pack"])
	w.Site.Skip(midnightOf("2026-12-13"))
	daily := a.Puzzles.Daily()
	OK(t, daily.Fetch(t.Context()))
	w.Site.TakeRequests()

	clock.Advance(24 * time.Hour)
	OK(t, daily.Fetch(t.Context()))
	Equal(t, "requests on the next day", len(w.Site.TakeRequests()), 2)
}

func TestRefreshOfAMonthReadsItsListingOnce(t *testing.T) {
	t.Parallel()
	w, _, a := setUp(t)
	req := app.GetRequest{When: "2026-12", Output: t.TempDir(), Mode: archive.Refresh}
	saved := Must(a.Puzzles.Get(t.Context(), req))
	Equal(t, "files", len(saved.Files), 15)
	Equal(t, "requests", len(w.Site.TakeRequests()), 1+15)
}
