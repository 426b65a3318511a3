package archive_test

import (
	"errors"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func errorOf[T any](_ T, err error) error { return err }

func lastError[T, U any](_ T, _ U, err error) error { return err }

// readAll calls each method that reads, and returns their errors by name.
func readAll(t *testing.T, a *archive.Archive, date puzzle.Date) map[string]error {
	ctx := t.Context()
	return map[string]error{
		"Puzzle":       lastError(a.Puzzle(ctx, scraper.Ref{Date: date}, archive.Default)),
		"PuzzleJSON":   lastError(a.PuzzleJSON(ctx, newest, archive.Quick)),
		"Listing":      errorOf(a.Listing(ctx, scraper.MonthOf(date), archive.Refresh)),
		"Find":         errorOf(a.Find(ctx, date)),
		"Day":          errorOf(a.Day(ctx, date)),
		"On":           errorOf(a.On(ctx, date)),
		"MiniOn":       lastError(a.MiniOn(ctx, date)),
		"DateOf":       errorOf(a.DateOf(ctx, "")),
		"FormerDateOf": errorOf(a.FormerDateOf(ctx, "")),
		"Around":       lastError(a.Around(ctx, date)),
		"Gaps":         errorOf(a.Gaps(ctx)),
		"Months":       errorOf(a.Months(ctx)),
		"Summary":      errorOf(a.Summary(ctx, time.Now())),
		"Registry":     errorOf(a.Registry(ctx, date, date)),
		"Changes":      errorOf(a.Changes(ctx, time.Time{})),
	}
}

func TestArchiveWithNoClientWorksOffline(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.get(newest, archive.Default)
		w.requests()
		offline := Must(archive.Open(t.Context(), w.dir, nil))
		defer offline.Close()

		for method, err := range readAll(t, offline, december.Day(15)) {
			Equal(t, method, err, nil)
		}
		_, _, err := offline.Puzzle(t.Context(), day(1), archive.Refresh)
		Equal(t, "not stored", errors.Is(err, archive.ErrNotStored), true)
		Equal(t, "the canary's client", miniwatch.KindOf(errorOf(offline.Live().Recent(t.Context()))), miniwatch.Usage)
		Equal(t, "requests", w.requests(), 0)
	})
}

func TestArchiveThatIsNotOpenSaysSo(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.get(newest, archive.Quick)
		OK(t, w.Close())
		for name, a := range map[string]*archive.Archive{"nil": nil, "zero": {}, "closed": w.Archive} {
			for method, err := range readAll(t, a, december.Day(15)) {
				Equal(t, name+" "+method, miniwatch.KindOf(err), miniwatch.Usage)
			}
			OK(t, a.Remember(t.Context(), nil))
			OK(t, a.Close())
		}
		Equal(t, "a gap in no gaps", archive.Gaps{}.Has(december.Day(1)), false)
	})
}

func TestUnrealDateIsRefusedWithNoRequest(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		errs := readAll(t, w.Archive, puzzle.Date{Year: 2025, Month: 13, Day: -1})
		for _, method := range []string{"Puzzle", "Listing", "Find", "Day"} {
			Equal(t, method, miniwatch.KindOf(errs[method]), miniwatch.Usage)
		}
		Equal(t, "requests, which are those for the newest", w.requests(), 2)
	})
}
