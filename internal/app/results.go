package app

import (
	"context"
	"log/slog"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Results is the use cases that queue, deliver and sum up solve results.
type Results struct {
	boards    *lazy.Store[*boards.Client]
	archive   *lazy.Store[*archive.Archive]
	puzzles   *Puzzles
	crosshare *scraper.Client
	now       func() time.Time
	log       *slog.Logger
}

func newResults(config Config, dir *DataDir, client *scraper.Client, puzzles *Puzzles) *Results {
	open := func(ctx context.Context) (*boards.Client, error) {
		store, err := dir.outbox.Get(ctx)
		if err != nil {
			return nil, err
		}
		return boards.New(store, boards.Config{
			Dir:       dir.Path("boards"),
			URL:       config.BoardsURL,
			Registry:  &resultsRegistry{archive: dir.archive, log: config.Logger},
			Transport: config.Transport("boards"),
			Now:       config.Now,
			Logger:    config.Logger,
		})
	}
	return &Results{
		boards:    lazy.New(open),
		archive:   dir.archive,
		puzzles:   puzzles,
		crosshare: client,
		now:       config.Now,
		log:       config.Logger,
	}
}

// Boards opens the outbox, and returns the client for its results.
func (r *Results) Boards(ctx context.Context) (*boards.Client, error) { return r.boards.Get(ctx) }

// boardsFor is [Results.Boards], and checks a typed player's name first.
func (r *Results) boardsFor(ctx context.Context, typed string) (client *boards.Client, player string, err error) {
	player, err = boards.PlayerName(typed)
	if err != nil {
		return nil, "", err
	}
	client, err = r.Boards(ctx)
	return client, player, err
}

// Stats counts the results in the outbox.
func (r *Results) Stats(ctx context.Context) (outbox.Stats, error) {
	client, err := r.Boards(ctx)
	if err != nil {
		return outbox.Stats{}, err
	}
	return client.Queue().Stats(ctx)
}

func (r *Results) today() puzzle.Date { return puzzle.DateOf(r.now()) }

// close is called before the outbox is closed.
func (r *Results) close() error { return r.boards.Close() }
