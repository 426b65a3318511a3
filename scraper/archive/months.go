package archive

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// storedMonth is what is known of a listing. It is zero if that was never fetched.
type storedMonth struct {
	month   scraper.Month
	fetched time.Time
	expires time.Time
	// reached is the time that the site is known to have reached when it was
	// fetched. That stays true even if our own clock was wrong.
	reached time.Time
	etag    string
	days    uint32 // bit n is set if day n has an entry
	extra   []byte
}

const selectMonths = "SELECT month || '-01', fetched, expires, reached, etag, days, extra FROM months "

func (a *Archive) scanMonth(row sqlite.Row) (m storedMonth, err error) {
	var first puzzle.Date
	err = row.Scan(a.dateColumn(&first), sqlite.Time(&m.fetched), sqlite.Time(&m.expires), sqlite.Time(&m.reached),
		&m.etag, &m.days, &m.extra)
	m.month = scraper.MonthOf(first)
	return m, err
}

func (a *Archive) readMonth(c *sqlite.Conn, month scraper.Month) (storedMonth, error) {
	stored, err := a.scanMonth(c.Row(selectMonths+"WHERE month = ?", month.String()))
	_, err = sqlite.Found(err)
	return stored, err
}

func (a *Archive) month(ctx context.Context, month scraper.Month) (storedMonth, error) {
	return query(ctx, a, func(c *sqlite.Conn) (storedMonth, error) { return a.readMonth(c, month) })
}

// span returns a month's first and last days, as the tables spell them.
func span(month scraper.Month) (first, last string) {
	return month.Day(1).String(), month.Last().String()
}

func (m storedMonth) exists() bool { return !m.fetched.IsZero() }

func (m storedMonth) lists(date puzzle.Date) bool { return m.days&(1<<date.Day) != 0 }

// rulesOut reports whether the site had finished with date, and did not list it.
func (m storedMonth) rulesOut(date puzzle.Date) bool {
	return m.exists() && !m.lists(date) && !m.reached.Before(date.End())
}

// isCurrent reports whether the listing can be used as it is by a caller who
// wants a day of it. Its cache time must not hide the month's end, nor a mini
// that may have appeared since.
func (m storedMonth) isCurrent(now time.Time, wanted puzzle.Date) bool {
	passedSince := func(t time.Time) bool { return m.fetched.Before(t) && !now.Before(t) }
	if !clock.Within(now, m.fetched, m.expires) || passedSince(m.month.Last().End()) {
		return false
	}
	if m.lists(wanted) || now.Before(wanted.Start()) {
		return true
	}
	// Today's mini may be late. With more days missing, our clock may have been fast.
	siteWasNear := !m.reached.Before(wanted.AddDays(-1).Start())
	return siteWasNear && !passedSince(wanted.Start())
}

// Gaps holds the days that are known to have had no mini.
type Gaps struct{ months map[scraper.Month]storedMonth }

// Has reports whether a listing lacks date, though the site had by then moved on
// to a later day. Our own clock is no proof of that.
func (g Gaps) Has(date puzzle.Date) bool {
	return date.Valid() && g.months[scraper.MonthOf(date)].rulesOut(date)
}

// Gaps returns the days with no mini. It makes no request.
func (a *Archive) Gaps(ctx context.Context) (Gaps, error) {
	months, err := query(ctx, a, func(c *sqlite.Conn) ([]storedMonth, error) {
		return sqlite.All(c, a.scanMonth, selectMonths)
	})
	if err != nil {
		return Gaps{}, err
	}
	gaps := Gaps{months: map[scraper.Month]storedMonth{}}
	for _, stored := range months {
		gaps.months[stored.month] = stored
	}
	return gaps, nil
}

// Around returns the nearest days before and after date that may have a mini.
// Each is zero if there is none, up to today. It makes no request.
func (a *Archive) Around(ctx context.Context, date puzzle.Date) (before, after puzzle.Date, err error) {
	gaps, err := a.Gaps(ctx)
	if err != nil || !date.Valid() {
		return puzzle.Date{}, puzzle.Date{}, err
	}
	now := a.now()
	nearest := func(step int) puzzle.Date {
		day := date.AddDays(step)
		for gaps.Has(day) {
			day = day.AddDays(step)
		}
		if day.Start().Before(minis.First) || day.Start().After(now) {
			return puzzle.Date{}
		}
		return day
	}
	return nearest(-1), nearest(1), nil
}
