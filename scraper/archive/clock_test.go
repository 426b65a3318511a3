package archive_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const fiveDays = 5 * 24 * time.Hour

// fast is another process, whose clock is five days ahead.
func (w *world) fast() *archive.Archive {
	return w.process(scraper.Config{Now: func() time.Time { return time.Now().Add(fiveDays) }})
}

func (w *world) isGap(date puzzle.Date) bool { return Must(w.Gaps(w.t.Context())).Has(date) }

func TestFastClockMakesNoGap(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Skip(december.Day(4).Start())
		Must(w.fast().Listing(t.Context(), december, archive.Default))
		Equal(t, "a true gap", w.isGap(december.Day(4)), true)
		Equal(t, "a gap while the stamp is ahead", w.isGap(december.Day(17)), false)

		time.Sleep(fiveDays + time.Minute)
		Equal(t, "a gap once the stamp has passed", w.isGap(december.Day(17)), false)
		p, _ := w.get(day(17), archive.Default)
		Equal(t, "date", p.Date, december.Day(17))
	})
}

func TestScheduledMinisDoNotVouchForAFastClock(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.sendsDate = true
		w.site.SetDelay(-fiveDays)
		w.site.Skip(december.Day(17).Start())
		Must(w.fast().Listing(t.Context(), december, archive.Default))
		Equal(t, "a gap on a day that has not begun", w.isGap(december.Day(17)), false)
	})
}

func TestLastDayBecomesAGapOnEvidence(t *testing.T) {
	t.Run("the site's clock", func(t *testing.T) {
		inWorld(t, func(t *testing.T, w *world) {
			w.sendsDate = true
			w.site.Skip(november.Last().Start())
			w.list(november, archive.Default)
			Equal(t, "gap", w.isGap(november.Last()), true)
		})
	})
	t.Run("a later mini", func(t *testing.T) {
		inWorld(t, func(t *testing.T, w *world) {
			w.site.Skip(november.Last().Start())
			w.list(december, archive.Default)
			w.list(november, archive.Default)
			Equal(t, "gap", w.isGap(november.Last()), true)
		})
	})
}

func TestFailureUnderAFastClockDoesNotComeBack(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Break(fixtures.Fault{Status: 501, Times: 1})
		w.site.Break(fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"86400"}}, Times: 1})
		fast := w.fast()
		for _, month := range []scraper.Month{november, december} {
			_, err := fast.Listing(t.Context(), month, archive.Default)
			Equal(t, "kind", miniwatch.KindOf(err), scraper.Unreachable)
		}
		w.get(newest, archive.Default)

		time.Sleep(fiveDays + time.Second)
		w.list(november, archive.Default)
		p, _ := w.get(newest, archive.Default)
		Equal(t, "newest", p.Date, december.Day(20))
	})
}

func TestRegistryTimesFromAFastClockAreMended(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		fast := w.fast()
		Must(fast.Listing(t.Context(), december, archive.Default))
		w.correct(december.Day(1))
		Must(fast.Listing(t.Context(), december, archive.Refresh))

		w.list(december, archive.Default)
		Equal(t, "first seen", w.registry()[0].FirstSeenAt, time.Now().UTC())
		Equal(t, "changes still to come", w.changesSince(time.Now()), nil)
	})
}

func TestAroundPassesOverGaps(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Skip(december.Day(1).Start())
		w.site.Skip(december.Day(3).Start())
		w.list(december, archive.Default)
		for date, want := range map[string][]string{
			"2026-12-02": {"2026-11-30", "2026-12-04"},
			"2026-12-15": {"2026-12-14", ""},
			"2020-04-01": {"", "2020-04-02"},
		} {
			before, after, err := w.Around(t.Context(), Must(puzzle.ParseDate(date)))
			OK(t, err)
			Equal(t, date, []string{before.String(), after.String()}, want)
		}
	})
}

func TestClockThatIsSetRightDuringARequest(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		setRightAt := time.Now().Add(time.Second)
		store := w.process(scraper.Config{Now: func() time.Time {
			if time.Now().Before(setRightAt) {
				return time.Now().Add(fiveDays)
			}
			return time.Now()
		}})
		w.site.SetLatency(3 * time.Second)

		freshness := Must(store.Listing(t.Context(), december, archive.Default)).Freshness
		Equal(t, "it is dated in the future", freshness.FetchedAt.After(time.Now()), false)
	})
}
