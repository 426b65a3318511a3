package archive

import (
	"context"

	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// newestPuzzle returns the newest listed mini or, if that cannot be had, the newest that is stored.
func (l *lookup) newestPuzzle(ctx context.Context) (answer[storedPuzzle], error) {
	saved, err := l.archive.newestSaved(ctx, l.today())
	if err != nil {
		return answer[storedPuzzle]{}, err
	}
	l.hasAnswer = saved.Saved

	found, cause := l.newestListedPuzzle(ctx)
	if cause == nil || !saved.Saved || !allowsStale(cause) {
		return found, cause
	}
	month, err := l.archive.month(ctx, scraper.MonthOf(saved.Date))
	if err != nil {
		return answer[storedPuzzle]{}, err
	}
	fallback, err := l.archive.puzzleOf(ctx, saved.Entry)
	return answer[storedPuzzle]{value: fallback, freshness: freshnessOf(month.fetched, cause)}, err
}

// newestListedPuzzle has its listing's freshness, unless only the puzzle is stale.
func (l *lookup) newestListedPuzzle(ctx context.Context) (answer[storedPuzzle], error) {
	listed, err := l.newestEntry(ctx)
	if err != nil {
		return answer[storedPuzzle]{}, err
	}
	found, err := l.refreshPuzzle(ctx, listed.value)
	if err != nil {
		return answer[storedPuzzle]{}, err
	}
	if listed.freshness.Stale || !found.freshness.Stale {
		found.freshness = listed.freshness
	}
	return found, nil
}

// newestEntry looks in this month, and then in the last.
func (l *lookup) newestEntry(ctx context.Context) (answer[scraper.Entry], error) {
	thisMonth := scraper.MonthOf(l.today())
	lastMonth := thisMonth.Add(-1)

	entry, listing, err := l.newestUpTo(ctx, l.today())
	if err != nil || entry.ID != "" {
		return answer[scraper.Entry]{value: entry, freshness: listing.freshness()}, err
	}

	entry, earlier, err := l.newestUpTo(ctx, lastMonth.Last())
	// If this month's listing is stale, a newer mini may have appeared, whatever the last one's says.
	if listing.staleBecause == nil {
		listing = earlier
	}
	switch {
	case entry.ID != "":
		return answer[scraper.Entry]{value: entry, freshness: listing.freshness()}, nil
	case listing.staleBecause != nil:
		return answer[scraper.Entry]{}, listing.staleBecause
	case err != nil:
		return answer[scraper.Entry]{}, err
	default:
		none := &scraper.Error{Kind: scraper.NotFound, Detail: minis.NoneRecent(thisMonth, lastMonth)}
		return answer[scraper.Entry]{}, none
	}
}

// newestUpTo returns the newest entry of last's month that is not after it, or the zero Entry.
func (l *lookup) newestUpTo(ctx context.Context, last puzzle.Date) (scraper.Entry, refreshedMonth, error) {
	listing, err := l.refreshMonth(ctx, last)
	if err != nil {
		return scraper.Entry{}, refreshedMonth{}, err
	}
	first := scraper.MonthOf(last).Day(1)
	entry, err := l.archive.latest(ctx, "date BETWEEN ? AND ?", first.String(), last.String())
	return entry.Entry, listing, err
}
