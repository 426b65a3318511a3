package app

import (
	"context"
	"errors"
	"slices"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func (p *Puzzles) getMonth(ctx context.Context, req GetRequest, month scraper.Month) (Saved, error) {
	store, err := p.archive.Get(ctx)
	if err != nil {
		return Saved{}, err
	}
	listing, err := store.Listing(ctx, month, req.Mode)
	if err != nil {
		return Saved{}, err
	}
	today := p.client.Today()
	published := slices.DeleteFunc(listing.Entries, func(e archive.Entry) bool { return e.Date.After(today) })
	if len(published) == 0 {
		return Saved{}, fail.New(scraper.NotFound, "Crosshare has published no minis in %s", month)
	}

	saver := monthSaver{
		req:   req,
		batch: batch{store: store, mode: req.Mode},
		saved: Saved{Files: []File{}, Skipped: []Skip{}, Freshness: listing.Freshness},
	}
	if problem := listing.Freshness.Error; problem != nil && problem.Kind == scraper.Refused {
		saver.batch.gaveUpAfter = problem
	}
	return saver.saveAll(ctx, published)
}

// monthSaver saves the days of a month, and goes on past one that fails.
type monthSaver struct {
	req   GetRequest
	batch batch
	saved Saved
}

func (s *monthSaver) saveAll(ctx context.Context, entries []archive.Entry) (Saved, error) {
	anyFailed := false
	for i, entry := range entries {
		err := s.save(ctx, entry)
		if ctx.Err() != nil {
			return Saved{}, ctx.Err()
		}
		if err != nil {
			skip := Skip{ID: entry.ID, Date: entry.Date, Problem: miniwatch.ProblemOf(err)}
			s.saved.Skipped = append(s.saved.Skipped, skip)
			anyFailed = anyFailed || !isExpectedSkip(err)
		}
		if s.req.Progress != nil {
			s.req.Progress(i+1, len(entries))
		}
	}
	if anyFailed || len(s.saved.Files) == 0 {
		return s.saved, fail.New(miniwatch.Incomplete, "%d of %s could not be saved",
			len(s.saved.Skipped), text.Count(len(entries), "mini"))
	}
	return s.saved, nil
}

// isExpectedSkip is true for a day that nobody could have saved: a pack puzzle,
// or one that is not stored when we are offline.
func isExpectedSkip(err error) bool {
	return errors.Is(err, scraper.Withheld) || errors.Is(err, archive.ErrNotStored)
}

func (s *monthSaver) save(ctx context.Context, entry archive.Entry) error {
	// Asking by date would refresh the listing again for each day.
	mini, freshness, err := s.batch.fetch(ctx, scraper.Ref{ID: entry.ID})
	if err != nil {
		return err
	}
	mini.Date = entry.Date
	file, data, err := s.req.encode(mini)
	if err != nil {
		return err
	}
	file.Path, err = s.req.writeInFolder(mini.FileName(file.Format), data)
	if err != nil {
		return err
	}
	s.saved.Files = append(s.saved.Files, file)
	if freshness.Stale && !s.saved.Freshness.Stale {
		s.saved.Freshness = freshness
	}
	return nil
}
