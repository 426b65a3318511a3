// Package app holds the use cases and their JSON types, which the CLI, the
// daemon and the web all share. Each subject has a small type of its own.
package app

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/scraper"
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

func (c Config) withDefaults() Config {
	now := clock.OrSystem(c.Now)
	c.Now = func() time.Time { return now().UTC() }
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	if c.Transport == nil {
		c.Transport = func(string) http.RoundTripper { return http.DefaultTransport }
	}
	return c
}

// App is the use cases of one data directory.
type App struct {
	Puzzles     *Puzzles
	Results     *Results
	Watches     *Watches
	Runs        *Runs
	Status      *StatusReader
	Backup      *Backup
	Housekeeper *Housekeeper
	DataDir     *DataDir

	// Now returns the time on the app's clock, in UTC.
	Now    func() time.Time
	Logger *slog.Logger
}

// New checks config. It opens no file and makes no request.
func New(config Config) (*App, error) {
	config = config.withDefaults()
	client, err := scraper.New(scraper.Config{
		BaseURL:   config.CrosshareURL,
		Contact:   config.Contact,
		Pace:      config.Pace,
		Transport: config.Transport("crosshare"),
		Now:       config.Now,
	})
	if err != nil {
		return nil, fail.Mark(miniwatch.Usage, err)
	}
	if config.BoardsURL != "" {
		if _, err := httpx.ParseRoot(config.BoardsURL); err != nil {
			return nil, fail.Usage("the Boards address: %w", err)
		}
	}

	dir := newDataDir(config, client)
	watches, err := newWatches(config, dir, client)
	if err != nil {
		return nil, err
	}
	puzzles := newPuzzles(config, dir, client)
	results := newResults(config, dir, client, puzzles)
	housekeeper := &Housekeeper{dir: dir, watches: watches, now: config.Now}
	return &App{
		Puzzles:     puzzles,
		Results:     results,
		Watches:     watches,
		Runs:        &Runs{history: dir.history, watches: watches},
		Status:      &StatusReader{dir: dir, watches: watches, results: results, keeper: housekeeper, now: config.Now},
		Backup:      newBackup(dir, results),
		Housekeeper: housekeeper,
		DataDir:     dir,
		Now:         config.Now,
		Logger:      config.Logger,
	}, nil
}

// CheckStores opens each store and reads from it. It returns an error for each
// that fails, or that is no longer at its path.
func (a *App) CheckStores(ctx context.Context) []error {
	faults := a.DataDir.check(ctx)
	client, err := a.Results.Boards(ctx)
	if err != nil {
		return faults // the outbox failed, and is among them
	}
	if err := client.Ping(ctx); err != nil {
		faults = append(faults, err)
	}
	return faults
}

// Close ends the work under way, and closes the stores that were opened.
func (a *App) Close() error {
	a.Watches.close()
	return errors.Join(a.Results.close(), a.DataDir.close())
}
