package archive_test

import (
	"context"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func BenchmarkStoredPuzzleJSON(b *testing.B) {
	now := NewClock(RecordedAt).Now
	client := Must(scraper.New(scraper.Config{
		BaseURL:   "http://site.test",
		Now:       now,
		Transport: fixtures.Network{"site.test": fixtures.NewCrosshare(now)},
	}))
	a := Must(archive.Open(b.Context(), b.TempDir(), client))
	defer a.Close()
	read := func() {
		_, _, err := a.PuzzleJSON(b.Context(), day(15), archive.Quick)
		OK(b, err)
	}
	read()
	b.ReportAllocs()
	for b.Loop() {
		read()
	}
}

func TestQuickAnswersAtOnceAndTheDownloadGoesOn(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.SetLatency(3 * time.Second)
		p, _ := w.get(newest, archive.Quick)
		Equal(t, "date with nothing stored", p.Date, december.Day(15))

		time.Sleep(24 * time.Hour)
		start := time.Now()
		p, freshness := w.get(newest, archive.Quick)
		Equal(t, "wait", time.Since(start), 2500*time.Millisecond)
		Equal(t, "date", p.Date, december.Day(15))
		Equal(t, "stale", freshness.Stale, true)

		time.Sleep(4 * time.Second)
		p, freshness = w.get(newest, archive.Offline)
		Equal(t, "date a moment later", p.Date, december.Day(16))
		Equal(t, "stale a moment later", freshness.Stale, false)
	})
}

func TestCallerWhoLeavesIsNoFailureOfTheSite(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.SetLatency(3 * time.Second)
		hasty := w.process(scraper.Config{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, _, err := hasty.Puzzle(ctx, newest, archive.Default)
		Equal(t, "error", err, context.DeadlineExceeded)
		OK(t, hasty.Close())

		_, freshness := w.get(newest, archive.Default)
		Equal(t, "stale", freshness.Stale, false)
	})
}

func TestQuickSeesEachWrite(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		quickID := func(ref scraper.Ref) string {
			w.get(ref, archive.Quick)
			p, _ := w.get(ref, archive.Quick)
			return p.ID
		}
		Equal(t, "id", quickID(day(14)), idOf(december.Day(14)))
		w.correct(december.Day(14))
		w.list(december, archive.Refresh)
		Equal(t, "id after our own write", quickID(day(14)), correctID)

		w.move(december.Day(3), december.Day(14))
		Must(w.process(scraper.Config{}).Listing(t.Context(), december, archive.Refresh))
		time.Sleep(10 * time.Millisecond)
		Equal(t, "id after another process's", quickID(day(14)), idOf(december.Day(3)))

		Equal(t, "newest", quickID(newest), idOf(december.Day(15)))
		time.Sleep(12 * time.Hour)
		Equal(t, "newest after midnight", quickID(newest), idOf(december.Day(16)))
	})
}
