package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	runsShown    = 40
	entriesShown = 10 // of those that wait, and of the rejected
)

type statusView struct {
	frame
	app.Status
	Runs      []canary.Run // oldest first
	Calendar  calendar
	Entries   []app.Entry
	Unshown   int
	Standings []app.Standings
}

// statusPage reads only what is stored.
func (s *server) statusPage(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, view := r.Context(), statusView{frame: s.frame("Status")}
	if view.Status, err = s.status(r); err != nil {
		return err
	}
	runs, err := s.app.Runs.List(ctx, "", runsShown)
	if err != nil {
		return err
	}
	view.Runs = runs.Runs
	slices.Reverse(view.Runs)
	if view.Calendar, err = s.calendar(ctx, r.URL.Query().Get("month")); err != nil {
		return err
	}
	for _, states := range []outbox.Selection{outbox.SelectPending, outbox.SelectRejected} {
		entries, err := s.app.Results.Entries(ctx, outbox.Filter{States: states, Limit: entriesShown})
		if err != nil {
			return err
		}
		view.Entries = append(view.Entries, entries.Entries...)
	}
	view.Unshown = view.Outbox.Pending() + view.Outbox.Rejected - len(view.Entries)
	if view.Standings, err = s.app.Results.StoredStandings(ctx); err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "status.html", view)
}

type calendar struct {
	Name           string
	Earlier, Later string // months to link to, if any
	Weeks          [][]calendarDay
	Freshness      miniwatch.Freshness
}

type calendarDay struct {
	Date puzzle.Date
	// State is stored, unfetched, none or future, or "" outside the month.
	State, Title string
	Today        bool
}

func (s *server) calendar(ctx context.Context, typed string) (calendar, error) {
	month, err := s.app.Puzzles.ParseMonth(typed)
	if err != nil {
		return calendar{}, err
	}
	listing, err := s.app.Puzzles.Listing(ctx, typed, archive.Offline)
	if err != nil && !errors.Is(err, archive.ErrNotStored) {
		return calendar{}, err
	}
	gaps, err := s.app.Puzzles.Gaps(ctx)
	c, today := calendar{Name: month.Day(1).Start().Format("January 2006"), Freshness: listing.Freshness}, puzzle.DateOf(s.app.Now())
	if months := scraper.Months(s.app.Now()); slices.Contains(months, month.Add(-1)) {
		c.Earlier = month.Add(-1).String()
	}
	if today.After(month.Last()) {
		c.Later = month.Add(1).String()
	}
	var days []calendarDay
	for date := month.Day(1).Monday(); !date.Monday().After(month.Last()); date = date.AddDays(1) {
		day := calendarDay{Date: date, State: "unfetched", Today: date == today}
		switch i := slices.IndexFunc(listing.Entries, func(e archive.Entry) bool { return e.Date == date }); {
		case scraper.MonthOf(date) != month:
			day = calendarDay{}
		case date.After(today):
			day.State = "future"
		case gaps.Has(date):
			day.State = "none"
		case i >= 0:
			if day.Title = listing.Entries[i].Title; listing.Entries[i].Saved {
				day.State = "stored"
			}
		}
		days = append(days, day)
	}
	c.Weeks = slices.Collect(slices.Chunk(days, 7))
	return c, err
}
