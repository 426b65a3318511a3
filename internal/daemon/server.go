package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/fail"
)

const shutdownGrace = 5 * time.Second

// Listen opens address, which must be on loopback unless the daemon is guarded by a token.
func Listen(address string, guarded bool) (net.Listener, error) {
	return listen(address, guarded, "set --api-token, or listen on 127.0.0.1")
}

// ListenOnLoopback is [Listen] for a server that has no token.
func ListenOnLoopback(address string) (net.Listener, error) {
	return listen(address, false, "listen on 127.0.0.1")
}

func listen(address string, guarded bool, advice string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fail.Usage("cannot listen on %q: %w; write it as HOST:PORT", address, err)
	}
	if !guarded && !resolved.IP.IsLoopback() {
		return nil, fail.Usage("listening on %s would let other machines in; %s", address, advice)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf(
			"%w; stop what uses that port, such as another miniwatch, or choose another with --listen", err)
	}
	return listener, nil
}

// Serve runs the jobs and answers on listener until ctx ends.
func (d *Daemon) Serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler:           d.Handler,
		ErrorLog:          slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       20 * time.Second,
		WriteTimeout:      d.App.Watches.LongestCheck(),
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	var running sync.WaitGroup
	running.Go(func() { d.RunJobs(ctx) })
	running.Go(func() { returnMemory(ctx) })
	running.Go(func() { shutDownAfter(ctx, server) })

	d.log.Info("serving", "url", "http://"+listener.Addr().String(), "daily", d.config.Daily)
	for _, watched := range d.App.Watches.Selected() {
		d.log.Info("watching", "watch", watched.Name(), "schedule", watched.Schedule().String())
	}
	err := server.Serve(listener)
	stop()
	running.Wait()
	if !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	d.log.Info("stopped")
	return nil
}

func shutDownAfter(ctx context.Context, server *http.Server) {
	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
}
