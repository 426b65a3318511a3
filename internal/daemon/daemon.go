// Package daemon runs the jobs and the HTTP server of `miniwatch serve`.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/web"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

const shutdownGrace = 5 * time.Second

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
	monitor *canary.Monitor
	boards  *boards.Client
	archive *archive.Archive
}

// Open does all that can fail at start. It starts no job.
func Open(ctx context.Context, config Config) (_ *Daemon, err error) {
	config.App.Canary.Poll = config.Poll
	config.Poll = cmp.Or(config.Poll, outbox.DefaultPoll)
	metrics := web.NewMetrics()
	config.App.Transport = metrics.Count(config.App.Transport)
	a, err := app.New(config.App)
	if err != nil {
		return nil, err
	}
	d := &Daemon{App: a, config: config, log: a.Logger()}
	if d.Handler, err = web.New(a, metrics, config.Web); err != nil {
		return nil, err
	}
	if d.release, err = a.Claim(ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	// Claim has opened all three.
	d.monitor, _ = a.Monitor(ctx)
	d.boards, _ = a.Boards(ctx)
	d.archive, _ = a.Archive(ctx)
	return d, nil
}

// Close frees the data directory.
func (d *Daemon) Close() error {
	defer d.release()
	return d.App.Close()
}

// Listen opens address, which must be on loopback unless the daemon is guarded by a token.
func Listen(address string, guarded bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fail.Usage("cannot listen on %q: %w; write it as HOST:PORT", address, err)
	}
	if !guarded && !resolved.IP.IsLoopback() {
		return nil, fail.Usage("listening on %s would open the API to other machines; set --api-token, or listen on 127.0.0.1", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; stop what uses that port, such as another miniwatch, or choose another with --listen", err)
	}
	return listener, nil
}

// Serve runs the jobs and answers on listener until ctx ends.
func (d *Daemon) Serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler: d.Handler, ErrorLog: slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 20 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		WriteTimeout: 3 * time.Minute, // a canary run may meet three hanging requests
		BaseContext:  func(net.Listener) context.Context { return ctx },
	}
	var running sync.WaitGroup
	running.Go(func() { d.RunJobs(ctx) })
	running.Go(func() {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close()
		}
	})
	d.log.Info("serving", "url", "http://"+listener.Addr().String(), "schedule", d.monitor.Schedule.String(), "daily", d.config.Daily)
	err := server.Serve(listener)
	stop()
	running.Wait()
	if !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	d.log.Info("stopped")
	return nil
}
