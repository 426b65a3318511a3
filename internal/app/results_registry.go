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

// registry is the archive as results see it. A damaged archive must not block
// them, so it counts as one that knows nothing.
type registry struct {
	archive *lazy.Store[*archive.Archive]
	log     *slog.Logger
	damaged atomic.Bool
}

func (r *registry) MiniOn(ctx context.Context, date puzzle.Date) (id, title string, err error) {
	store, err := r.archive.Get(ctx)
	if err == nil {
		id, title, err = store.MiniOn(ctx, date)
	}
	return id, title, r.excuse(err)
}

func (r *registry) DateOf(ctx context.Context, id string) (date puzzle.Date, err error) {
	store, err := r.archive.Get(ctx)
	if err == nil {
		date, err = store.DateOf(ctx, id)
	}
	return date, r.excuse(err)
}

func (r *registry) excuse(err error) error {
	if !errors.Is(err, miniwatch.Storage) {
		return err
	}
	if !r.damaged.Swap(true) {
		r.log.Warn("results are not being checked against the archive", "error", err)
	}
	return nil
}
