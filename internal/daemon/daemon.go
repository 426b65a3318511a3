// Package daemon runs the jobs and the HTTP server of `miniwatch serve`.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/web"
	"github.com/miniwatch/miniwatch/outbox"
)

// Config sets up a [Daemon].
type Config struct {
	App app.Config
	Web web.Config
	// Daily turns on the daily download.
	Daily bool
	// Poll is how often the jobs read the clock and look for other processes' work.
	Poll time.Duration
}

// Daemon is the only one on its data directory.
type Daemon struct {
	App     *app.App
	Handler http.Handler

	config  Config
	log     *slog.Logger
	release func()
}

// Open does all that can fail at start. It starts no job.
func Open(ctx context.Context, config Config) (*Daemon, error) {
	config.App.Canary.Poll = config.Poll
	config.Poll = cmp.Or(config.Poll, outbox.DefaultPoll)
	metrics := web.NewMetrics()
	config.App.Transport = metrics.Count(config.App.Transport)

	a, err := app.New(config.App)
	if err != nil {
		return nil, err
	}
	handler, err := web.New(a, metrics, config.Web)
	if err != nil {
		return nil, err
	}
	release, err := a.DataDir.Claim(ctx)
	if err != nil {
		return nil, err
	}
	d := &Daemon{App: a, Handler: handler, config: config, log: a.Logger, release: release}
	if err := d.prepare(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// prepare fails on wrong settings. A store that fails is only named, so that the others' work goes on.
func (d *Daemon) prepare(ctx context.Context) error {
	for _, fault := range d.App.CheckStores(ctx) {
		if !errors.Is(fault, miniwatch.Storage) {
			return fault
		}
		d.log.Error("a store cannot be used; the daemon does the rest of its work", "error", fault)
	}
	return d.App.Watches.Enlist(ctx)
}

// Close frees the data directory.
func (d *Daemon) Close() error {
	defer d.release()
	return d.App.Close()
}
