package app

import (
	"context"
	"errors"
	"maps"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// missedDays is how far back the daily download fills in.
const missedDays = 7

// Daily is the daily download. It remembers pack puzzles, so as to ask for each once.
type Daily struct {
	puzzles  *Puzzles
	withheld map[puzzle.Date]bool
	filledOn puzzle.Date
}

// Daily returns a new daily download.
func (p *Puzzles) Daily() *Daily { return &Daily{puzzles: p, withheld: map[puzzle.Date]bool{}} }

// Fetch stores today's mini and those missed in the past week. Its error is
// today's: the other days get another try tomorrow.
func (d *Daily) Fetch(ctx context.Context) error {
	store, err := d.puzzles.archive.Get(ctx)
	if err != nil {
		return err
	}
	today := d.puzzles.client.Today()
	maps.DeleteFunc(d.withheld, func(date puzzle.Date, _ bool) bool { return today.AddDays(-missedDays).After(date) })

	days := &batch{store: store, mode: archive.Default}
	err = d.fetchDay(ctx, days, today)
	// Whatever broke today's would break the others, unless it is only late.
	siteWorks := err == nil || errors.Is(err, scraper.NotFound)
	if siteWorks && d.filledOn != today {
		d.filledOn = today
		d.fillIn(ctx, days, today)
	}
	return err
}

// fillIn asks even for a day that seemed to have no mini, since its listing may have been wrong.
func (d *Daily) fillIn(ctx context.Context, days *batch, today puzzle.Date) {
	for n := 1; n <= missedDays && days.gaveUpAfter == nil; n++ {
		date := today.AddDays(-n)
		err := d.fetchDay(ctx, days, date)
		if ctx.Err() != nil {
			return
		}
		if err != nil && !isGap(ctx, days.store, date) {
			d.puzzles.log.Warn("a missed mini could not be fetched",
				"date", date, "kind", miniwatch.KindOf(err), "error", err)
		}
	}
}

func isGap(ctx context.Context, store *archive.Archive, date puzzle.Date) bool {
	gaps, err := store.Gaps(ctx)
	return err == nil && gaps.Has(date)
}

func (d *Daily) fetchDay(ctx context.Context, days *batch, date puzzle.Date) error {
	if d.withheld[date] {
		return nil
	}
	_, _, err := days.fetch(ctx, scraper.Ref{Date: date})
	if errors.Is(err, scraper.Withheld) {
		d.withheld[date] = true
		return nil
	}
	return err
}
