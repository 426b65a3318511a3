package archive_test

import (
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const correctID = "theCorrectedMini0001"

func idOf(date puzzle.Date) string { return fixtures.Daily(date.Start()).ID }

// correct gives a day another mini.
func (w *world) correct(date puzzle.Date) {
	mini := fixtures.Daily(date.Start())
	mini.ID = correctID
	w.site.Publish(date.Start(), mini)
}

// move reschedules a mini, and leaves its day empty.
func (w *world) move(from, to puzzle.Date) {
	w.site.Skip(from.Start())
	w.site.Publish(to.Start(), fixtures.Daily(from.Start()))
}

func (w *world) idOn(date puzzle.Date) string { return Must(w.On(w.t.Context(), date)).ID }

func TestRefreshFollowsACorrection(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.get(day(15), archive.Default)
		w.correct(december.Day(15))

		p, freshness := w.get(day(15), archive.Refresh)
		Equal(t, "id", p.ID, correctID)
		Equal(t, "stale", freshness.Stale, false)

		withdrawn, _ := w.get(scraper.Ref{ID: idOf(december.Day(15))}, archive.Offline)
		Equal(t, "date of the withdrawn puzzle", withdrawn.Date, puzzle.Date{})
	})
}

func TestRefreshIsStaleIfOnlyTheListingFails(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.get(day(15), archive.Default)
		w.site.Break(fixtures.Fault{Path: "/dailyminis/", Status: 500})
		_, freshness := w.get(day(15), archive.Refresh)
		Equal(t, "stale", freshness.Stale, true)
	})
}

func TestExpiredListingNamesNoDownload(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.list(december, archive.Default)
		w.correct(december.Day(14))
		time.Sleep(2 * time.Hour)
		p, _ := w.get(day(14), archive.Default)
		Equal(t, "id", p.ID, correctID)
	})
}

func TestMovedMiniLeavesItsDay(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct{ from, to puzzle.Date }{
		"within a month":    {from: december.Day(3), to: december.Day(9)},
		"to the next month": {from: november.Day(30), to: december.Day(1)},
		"to the last month": {from: december.Day(1), to: november.Day(30)},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.list(november, archive.Default)
				w.list(december, archive.Default)
				w.move(tt.from, tt.to)

				w.list(scraper.MonthOf(tt.to), archive.Refresh)
				Equal(t, "the day that it left", w.idOn(tt.from), "")
				Equal(t, "its date", Must(w.DateOf(t.Context(), idOf(tt.from))), tt.to)

				w.site.Publish(tt.from.Start(), fixtures.Awkward()["shaded"])
				time.Sleep(2 * time.Hour)
				p, _ := w.get(scraper.Ref{Date: tt.from}, archive.Default)
				Equal(t, "the day's next mini", p.ID, fixtures.Awkward()["shaded"].ID)
			})
		})
	}
}

func (w *world) changesSince(since time.Time) (sentences []string) {
	for _, change := range Must(w.Changes(w.t.Context(), since)) {
		sentences = append(sentences, change.String())
	}
	return sentences
}

func (w *world) registry() []archive.RegistryEntry {
	return Must(w.Registry(w.t.Context(), puzzle.Date{}, puzzle.Date{}))
}

func TestCanarysListingsFeedTheRegistry(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		check := func() {
			OK(t, w.Remember(t.Context(), Must(w.Live().Recent(t.Context()))))
			OK(t, w.Remember(t.Context(), Must(w.Live().Listing(t.Context(), november))))
		}
		check()
		first := time.Now().UTC()
		Equal(t, "requests", w.requests(), 2)
		Equal(t, "days", len(w.registry()), 45)

		time.Sleep(7 * 24 * time.Hour)
		w.correct(december.Day(10))
		w.move(november.Day(30), december.Day(20))
		check()
		Equal(t, "changes", w.changesSince(first), []string{
			"2026-11-30 no longer has the mini madeUpMiniOf20261130; " +
				"madeUpMiniOf20261130 is now the mini of 2026-12-20",
			"the mini of 2026-12-10 changed from madeUpMiniOf20261210 to " + correctID,
		})
		Equal(t, "later changes", w.changesSince(time.Now()), nil)
		Equal(t, "entries", Must(w.Registry(t.Context(), december.Day(9), december.Day(10))), []archive.RegistryEntry{
			{Date: december.Day(9), ID: idOf(december.Day(9)), FirstSeenAt: first, FormerIDs: []string{}},
			{
				Date:        december.Day(10),
				ID:          correctID,
				FirstSeenAt: time.Now().UTC(),
				FormerIDs:   []string{idOf(december.Day(10))},
			},
		})
	})
}

func TestRememberedListingHidesNoLaterDay(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.SetDelay(-48 * time.Hour)
		OK(t, w.Remember(t.Context(), Must(w.Live().Recent(t.Context()))))
		Equal(t, "entries", len(w.list(december, archive.Refresh).Entries), 17)
	})
}

func TestRememberTakesOnlyOurSitesListings(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		listing := Must(w.Live().Recent(t.Context()))
		listing.URL = "http://other.test/dailyminis/2026/12"
		Equal(t, "kind", miniwatch.KindOf(w.Remember(t.Context(), listing)), miniwatch.Usage)
		Equal(t, "days", len(w.registry()), 0)
	})
}

func TestDaySaysWhenItMayBeOutOfDate(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		today := december.Day(15)
		Equal(t, "before any listing", Must(w.Day(t.Context(), today)), archive.Day{Date: today, MayBeOutOfDate: true})
		OK(t, w.Revalidate(t.Context(), today))
		OK(t, w.Revalidate(t.Context(), today))
		Equal(t, "requests", w.requests(), 1)
		Equal(t, "doubted when fresh", Must(w.Day(t.Context(), today)).MayBeOutOfDate, false)

		time.Sleep(2 * time.Hour)
		w.correct(today)
		w.site.Break(fixtures.Fault{Status: 501, Times: 1})
		Equal(t, "kind", miniwatch.KindOf(w.Revalidate(t.Context(), today)), scraper.Unreachable)
		Equal(t, "doubted after a failure", Must(w.Day(t.Context(), today)).MayBeOutOfDate, true)
		Equal(t, "id after a failure", Must(w.Find(t.Context(), today)).ID, idOf(today))

		time.Sleep(time.Minute)
		Equal(t, "id", Must(w.Find(t.Context(), today)).ID, correctID)
		Equal(t, "day", Must(w.Day(t.Context(), today)),
			archive.Day{Date: today, ID: correctID, Title: "Seaside Game", FormerIDs: []string{idOf(today)}})
		Equal(t, "former date", Must(w.FormerDateOf(t.Context(), idOf(today))), today)
	})
}

func TestMiniThatTwoMonthsListSettles(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Publish(december.Day(1).Start(), fixtures.Daily(november.Day(30).Start()))
		for range 2 {
			w.list(november, archive.Refresh)
			w.list(december, archive.Refresh)
		}
		Equal(t, "changes", w.changesSince(time.Time{}), nil)
		Equal(t, "November 30", w.idOn(november.Day(30)), w.idOn(december.Day(1)))

		w.site.Skip(november.Day(30).Start())
		w.list(november, archive.Refresh)
		Equal(t, "November 30 once only December lists it", w.idOn(november.Day(30)), "")
	})
}

func TestDriftedListingMovesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.list(december, archive.Default)
		w.move(december.Day(3), december.Day(4))
		w.correct(december.Day(10))
		w.site.SetMarkup(fixtures.CardsChanged)
		w.list(december, archive.Refresh)
		Equal(t, "the 3rd", w.idOn(december.Day(3)), idOf(december.Day(3)))
		Equal(t, "the 10th", w.idOn(december.Day(10)), correctID)

		w.site.SetMarkup(0)
		w.list(december, archive.Refresh)
		Equal(t, "the 3rd once the page is understood", w.idOn(december.Day(3)), "")
	})
}
