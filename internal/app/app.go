// Package app holds the use cases and their JSON types, which the CLI, the
// daemon and the web all share.
package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/issuer"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// Config sets up an [App].
type Config struct {
	DataDir               string
	CrosshareURL, Contact string
	Pace                  time.Duration
	BoardsURL             string
	// AnySite is for use cases that never read Crosshare, and so need not name
	// the address that filled the archive.
	AnySite bool
	Canary  CanaryConfig

	Now    func() time.Time
	Logger *slog.Logger
	// Transport, if set, returns the transport for "crosshare", "github", "boards" or "heartbeat".
	Transport func(service string) http.RoundTripper
}

// App is one data directory. It opens each store when that is first needed, so
// damage to one does not stop the use of another.
type App struct {
	config   Config
	client   *scraper.Client
	schedule canary.Schedule
	issuer   *issuer.Issuer // nil with no repository

	archive lazy[*archive.Archive]
	queues  lazy[queues]
	monitor lazy[*canary.Monitor]

	mu     sync.Mutex
	opened []io.Closer
}

type queues struct {
	store  *outbox.Store
	boards *boards.Client
	alerts *outbox.Queue[alert]
}

// New checks config. It opens no file and makes no request.
func New(config Config) (*App, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Transport == nil {
		config.Transport = func(string) http.RoundTripper { return http.DefaultTransport }
	}
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	a := &App{config: config}
	var err error
	if a.client, err = scraper.New(scraper.Config{
		BaseURL: config.CrosshareURL, Contact: config.Contact, Pace: config.Pace, Transport: config.Transport("crosshare"), Now: config.Now,
	}); err != nil {
		return nil, fail.Mark(miniwatch.Usage, err)
	}
	if _, err := httpx.ParseRoot(config.BoardsURL); err != nil && config.BoardsURL != "" {
		return nil, fail.Usage("the Boards address: %w", err)
	}
	if err := a.setUpCanary(); err != nil {
		return nil, fail.Mark(miniwatch.Usage, err)
	}
	return a, nil
}

// Close closes the stores that were opened.
func (a *App) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	var errs []error
	for _, store := range a.opened {
		errs = append(errs, store.Close())
	}
	a.opened = nil
	return errors.Join(errs...)
}

// Now returns the time on the app's clock, in UTC.
func (a *App) Now() time.Time { return a.client.Now() }

// Logger returns the app's logger.
func (a *App) Logger() *slog.Logger { return a.config.Logger }

func (a *App) path(name string) string { return filepath.Join(a.config.DataDir, name) }

func (a *App) closeLater(store io.Closer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.opened = append(a.opened, store)
}

// Archive opens the archive.
func (a *App) Archive(ctx context.Context) (*archive.Archive, error) {
	return a.archive.get(func() (*archive.Archive, error) {
		client := a.client
		if a.config.AnySite {
			client = nil
		}
		store, err := archive.Open(ctx, a.config.DataDir, client)
		if err == nil {
			a.closeLater(store)
		}
		return store, err
	})
}

func (a *App) openQueues(ctx context.Context) (queues, error) {
	return a.queues.get(func() (queues, error) {
		store, err := outbox.Open(ctx, a.path("outbox.db"), a.config.Now)
		if err != nil {
			return queues{}, err
		}
		a.closeLater(store)
		client, err := boards.New(store, boards.Config{
			Dir: a.path("boards"), URL: a.config.BoardsURL, Registry: &registry{app: a}, Transport: a.config.Transport("boards"), Now: a.config.Now,
		})
		return queues{store, client, outbox.NewQueue[alert](store, "alerts")}, err
	})
}

// Boards opens the outbox, and returns the client for its results.
func (a *App) Boards(ctx context.Context) (*boards.Client, error) {
	queues, err := a.openQueues(ctx)
	return queues.boards, err
}

// Ping checks that each store opens and answers.
func (a *App) Ping(ctx context.Context) error {
	store, err := a.Archive(ctx)
	if err != nil {
		return err
	}
	if _, err := store.On(ctx, a.client.Today()); err != nil {
		return err
	}
	if _, err := a.Runs(ctx, 1); err != nil {
		return err
	}
	_, err = a.Entries(ctx, outbox.Filter{Limit: 1, States: outbox.SelectPending})
	return err
}

// lazy is a value that is made once. A failure is tried again next time.
type lazy[T any] struct {
	mu    sync.Mutex
	value T
	made  bool
}

func (l *lazy[T]) get(open func() (T, error)) (_ T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.made {
		l.value, err = open()
		l.made = err == nil
	}
	return l.value, err
}
