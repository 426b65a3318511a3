package app

import (
	"context"
	"errors"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// outageLength is how many unreachable puzzles in a row make it an outage, not a bad day.
const outageLength = 3

// batch fetches puzzles one after another. Once the site is down or has refused
// us, it uses only what is stored.
type batch struct {
	store *archive.Archive
	mode  archive.Mode

	unreachableInARow int
	gaveUpAfter       *miniwatch.Problem
}

func (b *batch) fetch(ctx context.Context, ref scraper.Ref) (*puzzle.Puzzle, miniwatch.Freshness, error) {
	if b.gaveUpAfter != nil {
		return b.fetchStored(ctx, ref)
	}
	mini, freshness, err := b.store.Puzzle(ctx, ref, b.mode)
	problem := freshness.Error
	if err != nil {
		problem = miniwatch.ProblemOf(err)
	}
	b.note(problem)
	return mini, freshness, err
}

func (b *batch) fetchStored(ctx context.Context, ref scraper.Ref) (*puzzle.Puzzle, miniwatch.Freshness, error) {
	mini, freshness, err := b.store.Puzzle(ctx, ref, archive.Offline)
	if errors.Is(err, archive.ErrNotStored) {
		err = fail.New(b.gaveUpAfter.Kind, "not asked for, after: %s", b.gaveUpAfter.Message)
	}
	return mini, freshness, err
}

// note takes what went wrong with a fetch, or nil.
func (b *batch) note(problem *miniwatch.Problem) {
	switch {
	case problem == nil:
		b.unreachableInARow = 0
	case problem.Kind == scraper.Refused:
		b.gaveUpAfter = problem
	case problem.Kind == scraper.Unreachable:
		b.unreachableInARow++
		if b.unreachableInARow == outageLength {
			b.gaveUpAfter = problem
		}
	}
}
