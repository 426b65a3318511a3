package archive_test

import (
	"testing"
	"time"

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
