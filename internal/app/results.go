package app

import (
	"context"
	"log/slog"
	"sync"

	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// Results is the use cases that queue, deliver and sum up solve results.
type Results struct {
	outbox  *lazy.Store[*outbox.Store]
	archive *lazy.Store[*archive.Archive]
	puzzles *Puzzles
	client  *scraper.Client
	config  boards.Config
	log     *slog.Logger

	mu     sync.Mutex
	boards *boards.Client
}

func newResults(config Config, dir *DataDir, client *scraper.Client, puzzles *Puzzles) *Results {
	return &Results{
		outbox:  dir.outbox,
		archive: dir.archive,
		puzzles: puzzles,
		client:  client,
		log:     config.Logger,
		config: boards.Config{
			Dir:       dir.path("boards"),
			URL:       config.BoardsURL,
			Registry:  &registry{archive: dir.archive, log: config.Logger},
			Transport: config.Transport("boards"),
			Now:       config.Now,
		},
	}
}

// Boards opens the outbox, and returns the client for its results.
func (u *Results) Boards(ctx context.Context) (*boards.Client, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.boards != nil {
		return u.boards, nil
	}
	store, err := u.outbox.Get(ctx)
	if err != nil {
		return nil, err
	}
	u.boards, err = boards.New(store, u.config)
	return u.boards, err
}

// Stats counts the results in the outbox.
func (u *Results) Stats(ctx context.Context) (outbox.Stats, error) {
	client, err := u.Boards(ctx)
	if err != nil {
		return outbox.Stats{}, err
	}
	return client.Queue().Stats(ctx)
}

// close is called before the outbox is closed.
func (u *Results) close() error { return nil }
