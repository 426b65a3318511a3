package app

import (
	"context"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Sheet is a puzzle with all that its page offers.
type Sheet struct {
	Puzzle    *puzzle.Puzzle
	Freshness miniwatch.Freshness
	// Formats are the kinds of file that can hold the puzzle.
	Formats []puzzle.Format
	Nearby  Nearby
	// Pack is the newer mini that this one stands in for, if Crosshare withholds that as part of a pack.
	Pack *scraper.Entry
}

// Nearby is the days to offer beside one. Each is zero if there is none.
type Nearby struct {
	Before, After puzzle.Date
	// NewestStored opens with no request.
	NewestStored puzzle.Date
}

// Sheet returns the puzzle that a typed WHEN names. It does not wait long for a better one than is stored.
func (p *Puzzles) Sheet(ctx context.Context, when string) (Sheet, error) {
	mini, freshness, err := p.Puzzle(ctx, when, archive.Quick)
	if err != nil {
		return Sheet{}, err
	}
	sheet := Sheet{Puzzle: mini, Freshness: freshness, Nearby: p.Nearby(ctx, mini.Date.String())}
	for _, format := range []puzzle.Format{puzzle.Puz, puzzle.IPuz, puzzle.JSON} {
		if _, err := mini.Encode(format); err == nil {
			sheet.Formats = append(sheet.Formats, format)
		}
	}
	if freshness.Error != nil && freshness.Error.Kind == miniwatch.Withheld {
		sheet.Pack = p.listedAfter(ctx, mini.Date)
	}
	return sheet, nil
}

// Nearby returns the days around a typed WHEN, as far as the archive can tell. It makes no request.
func (p *Puzzles) Nearby(ctx context.Context, when string) Nearby {
	store, err := p.archive.Get(ctx)
	if err != nil {
		return Nearby{}
	}
	// These are only suggestions, so what cannot be read is left out.
	summary, _ := store.Summary(ctx, p.client.Now())
	ref, _ := p.client.ParseRef(when)
	before, after, _ := store.Around(ctx, ref.Date)
	return Nearby{Before: before, After: after, NewestStored: summary.Newest}
}

// listedAfter returns the newest mini in the stored listings if that is later than date, and otherwise nil.
func (p *Puzzles) listedAfter(ctx context.Context, date puzzle.Date) *scraper.Entry {
	today := p.client.Today()
	thisMonth := scraper.MonthOf(today)
	for _, month := range []scraper.Month{thisMonth, thisMonth.Add(-1)} {
		listing, _ := p.Listing(ctx, month.String(), archive.Offline) // a month that is not stored has no entries
		for _, entry := range listing.Entries {
			if entry.Date.After(date) && !entry.Date.After(today) {
				return &entry.Entry
			}
		}
	}
	return nil
}
