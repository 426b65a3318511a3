package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Calendar is what is stored of a month of minis.
type Calendar struct {
	Month scraper.Month
	// Earlier and Later are the months beside it, or nil where Crosshare has none.
	Earlier, Later *scraper.Month
	// Weeks run from Monday to Sunday.
	Weeks [][]CalendarDay
	// ListedAt is zero if the month's listing was never fetched.
	ListedAt time.Time
}

// CalendarDay is zero for a day of another month.
type CalendarDay struct {
	Date    puzzle.Date
	State   DayState
	Title   string
	IsToday bool
}

// DayState says whether a day's mini can be had.
type DayState string

// The states of a day.
const (
	DayStored    DayState = "stored"
	DayUnfetched DayState = "unfetched"
	DayWithNone  DayState = "none"
	DayToCome    DayState = "future"
)

// Calendar returns a typed month, or this one for "". It makes no request.
func (p *Puzzles) Calendar(ctx context.Context, typed string) (Calendar, error) {
	month, err := p.ParseMonth(typed)
	if err != nil {
		return Calendar{}, err
	}
	if p.ifPublished(month) == nil {
		return Calendar{}, fail.New(miniwatch.NotFound, "Crosshare's daily minis run from %s to %s",
			monthOf(minis.First), scraper.MonthOf(p.client.Today()))
	}
	listing, err := p.Listing(ctx, month.String(), archive.Offline)
	if err != nil && !errors.Is(err, archive.ErrNotStored) {
		return Calendar{}, err
	}
	gaps, err := p.Gaps(ctx)
	if err != nil {
		return Calendar{}, err
	}

	var days []CalendarDay
	lastSunday := month.Last().Monday().AddDays(6)
	for date := month.Day(1).Monday(); !date.After(lastSunday); date = date.AddDays(1) {
		var day CalendarDay
		if scraper.MonthOf(date) == month {
			day = p.calendarDay(date, listing, gaps)
		}
		days = append(days, day)
	}
	return Calendar{
		Month:    month,
		Earlier:  p.ifPublished(month.Add(-1)),
		Later:    p.ifPublished(month.Add(1)),
		Weeks:    slices.Collect(slices.Chunk(days, 7)),
		ListedAt: listing.Freshness.FetchedAt,
	}, nil
}

// ifPublished returns nil for a month before Crosshare's first, or after this one.
func (p *Puzzles) ifPublished(month scraper.Month) *scraper.Month {
	if !slices.Contains(scraper.Months(p.client.Now()), month) {
		return nil
	}
	return &month
}

func (p *Puzzles) calendarDay(date puzzle.Date, listing archive.Listing, gaps archive.Gaps) CalendarDay {
	today := p.client.Today()
	if date.After(today) {
		return CalendarDay{Date: date, State: DayToCome}
	}
	day := CalendarDay{Date: date, State: DayUnfetched, IsToday: date == today}
	if gaps.Has(date) {
		day.State = DayWithNone
		return day
	}
	listed := slices.IndexFunc(listing.Entries, func(entry archive.Entry) bool { return entry.Date == date })
	if listed < 0 {
		return day
	}
	day.Title = listing.Entries[listed].Title
	if listing.Entries[listed].Saved {
		day.State = DayStored
	}
	return day
}
