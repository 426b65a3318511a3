package app

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// resultsRegistry is the archive as results see it. A damaged archive must not
// block them, so it counts as one that knows nothing.
type resultsRegistry struct {
	archive *lazy.Store[*archive.Archive]
	log     *slog.Logger
	warned  atomic.Bool
}

func (r *resultsRegistry) MiniOn(ctx context.Context, date puzzle.Date) (id, title string, err error) {
	store, err := r.archive.Get(ctx)
	if err != nil {
		return "", "", r.excuse(err)
	}
	id, title, err = store.MiniOn(ctx, date)
	return id, title, r.excuse(err)
}

func (r *resultsRegistry) DateOf(ctx context.Context, id string) (puzzle.Date, error) {
	store, err := r.archive.Get(ctx)
	if err != nil {
		return puzzle.Date{}, r.excuse(err)
	}
	date, err := store.DateOf(ctx, id)
	return date, r.excuse(err)
}

func (r *resultsRegistry) MayBeOutOfDate(ctx context.Context, date puzzle.Date) (bool, error) {
	store, err := r.archive.Get(ctx)
	if err != nil {
		return true, r.excuse(err)
	}
	doubtful, err := store.MayBeOutOfDate(ctx, date)
	return doubtful || err != nil, r.excuse(err)
}

func (r *resultsRegistry) Revalidate(ctx context.Context, date puzzle.Date) error {
	store, err := r.archive.Get(ctx)
	if err != nil {
		return err
	}
	return store.Revalidate(ctx, date)
}

// excuse returns nil for a failure of storage, and names the first in the log.
func (r *resultsRegistry) excuse(err error) error {
	if !errors.Is(err, miniwatch.Storage) {
		return err
	}
	if !r.warned.Swap(true) {
		r.log.Warn("results are not being checked against the archive", "error", err)
	}
	return nil
}
