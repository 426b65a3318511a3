package app

import (
	"context"
	"errors"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const missedDays = 7

// Daily is the daily download. It remembers pack puzzles, so as to ask for each once.
type Daily struct {
	puzzles  *Puzzles
	withheld map[puzzle.Date]bool
	filledOn puzzle.Date
}

// Daily returns a new daily download.
func (u *Puzzles) Daily() *Daily { return &Daily{puzzles: u} }

// Fetch stores today's mini and those missed in the past week. Its error is
// today's: the other days get another try tomorrow.
func (d *Daily) Fetch(ctx context.Context) error {
	store, err := d.puzzles.archive.Get(ctx)
	if err != nil {
		return err
	}
	if d.withheld == nil {
		d.withheld = map[puzzle.Date]bool{}
	}
	today, site := d.puzzles.client.Today(), siteHealth{}
	delete(d.withheld, today.AddDays(-missedDays-1))
	fetch := func(date puzzle.Date) error {
		gaps, err := store.Gaps(ctx)
		if err != nil || gaps.Has(date) || d.withheld[date] {
			return err
		}
		if _, _, err = site.fetch(ctx, store, date, archive.Default); errors.Is(err, scraper.Withheld) {
			d.withheld[date] = true
			return nil
		}
		return err
	}
	todays := fetch(today)
	// Whatever broke today's would break the others, unless it is only late.
	if todays != nil && !errors.Is(todays, scraper.NotFound) || d.filledOn == today {
		return todays
	}
	d.filledOn = today
	for n := 1; n <= missedDays && ctx.Err() == nil && site.down == nil; n++ {
		if err := fetch(today.AddDays(-n)); err != nil && ctx.Err() == nil {
			d.puzzles.log.Warn("a missed mini could not be fetched", "date", today.AddDays(-n), "kind", miniwatch.KindOf(err), "error", err)
		}
	}
	return todays
}
