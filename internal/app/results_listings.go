package app

import (
	"context"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	// listingPatience is how long a result waits for Crosshare's listings.
	listingPatience = 5 * time.Second
	// recentDays is how long after a day Crosshare is likely to correct it, or to fill a gap.
	recentDays = 14
)

func (r *Results) isRecent(date puzzle.Date) bool { return date.AddDays(recentDays).After(r.today()) }

// FindIDs asks Crosshare for the minis of dates, and reports whether it learnt
// of any. The results that wait for the others say so themselves.
func (r *Results) FindIDs(ctx context.Context, dates []puzzle.Date) (found bool) {
	if len(dates) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, listingPatience)
	defer cancel()
	store, err := r.archive.Get(ctx)
	if err != nil {
		r.log.Warn("the ids of some results cannot be looked up", "error", err)
		return false
	}
	gaps, _ := store.Gaps(ctx) // with none known, each date is asked for

	for _, date := range slices.Backward(dates) { // this week's results are the ones that rank
		// A recent gap is not final: it may be a very late mini, or a passing 404.
		if gaps.Has(date) && !r.isRecent(date) {
			continue
		}
		if _, err := store.Find(ctx, date); err == nil {
			found = true
		}
	}
	return found
}

// listingCheck reads listings again before results that name an id are held
// against them. It reports no failure, as an expired listing refuses nothing.
// A result given by date is not its concern: that is checked when it is sent.
type listingCheck struct {
	results *Results
	store   *archive.Archive
	asked   map[scraper.Month]bool
	off     bool // set when offline, and after the first failure
}

// newListingCheck returns a check that does nothing if offline is set.
func (r *Results) newListingCheck(ctx context.Context, offline bool) *listingCheck {
	if offline {
		return &listingCheck{off: true}
	}
	store, err := r.archive.Get(ctx)
	return &listingCheck{results: r, store: store, asked: map[scraper.Month]bool{}, off: err != nil}
}

// confirm revalidates the stored listing of result's day if that day is recent,
// or has another id. A file of old results thus costs Crosshare nothing.
func (c *listingCheck) confirm(ctx context.Context, result boards.Result) {
	if c.off || result.SourcePuzzleID == "" {
		return
	}
	date := result.PublishedOn
	if date.IsZero() {
		date, _ = c.store.DateOf(ctx, result.SourcePuzzleID)
	}
	listedID, _, _ := c.store.MiniOn(ctx, date)
	if listedID == "" {
		return
	}
	if listedID != result.SourcePuzzleID || c.results.isRecent(date) {
		c.revalidate(ctx, date)
	}
}

// learnDate looks for an id that no stored listing has, on the days that result could be for.
func (c *listingCheck) learnDate(ctx context.Context, result boards.Result) {
	if c.off || result.SourcePuzzleID == "" {
		return
	}
	completed := puzzle.DateOf(result.CompletedAt)
	for _, day := range []puzzle.Date{completed, completed.Monday()} {
		if date, _ := c.store.DateOf(ctx, result.SourcePuzzleID); date.IsZero() {
			c.revalidate(ctx, day)
		}
	}
}

func (c *listingCheck) revalidate(ctx context.Context, date puzzle.Date) {
	month := scraper.MonthOf(date)
	if c.off || c.asked[month] {
		return
	}
	c.asked[month] = true
	ctx, cancel := context.WithTimeout(ctx, listingPatience)
	defer cancel()
	c.off = c.store.Revalidate(ctx, date) != nil
}
