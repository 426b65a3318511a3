// Package demo runs the real daemon on stand-ins, and walks it through an incident.
package demo

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/daemon"
	"github.com/miniwatch/miniwatch/internal/web"
	"github.com/miniwatch/miniwatch/scraper"
)

// Run tells the story through say, and then serves until ctx ends.
func Run(ctx context.Context, listener net.Listener, say func(format string, args ...any), logger *slog.Logger) error {
	dir, err := os.MkdirTemp("", "miniwatch-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	s := &story{
		say:    say,
		page:   "http://" + listener.Addr().String(),
		site:   fixtures.NewCrosshare(time.Now),
		hub:    fixtures.NewGitHub(time.Now),
		boards: fixtures.NewBoards(time.Now),
	}
	standIns, stopStandIns := context.WithCancel(context.WithoutCancel(ctx))
	defer stopStandIns()
	config, err := s.serveStandIns(standIns)
	if err != nil {
		return err
	}
	config.DataDir = dir
	config.Logger = logger

	d, err := daemon.Open(ctx, daemon.Config{App: config, Daily: true, Web: web.Config{Demo: true}})
	if err != nil {
		return err
	}
	s.app = d.App
	say("This is the real daemon on made-up puzzles and stand-in services. Nothing leaves this machine.")
	say("Status page: %s", s.page)
	say("")

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return d.Serve(running, listener) })
	group.Go(func() error {
		if err := s.tell(running); err != nil {
			return err
		}
		say("")
		say("Still serving at %s; Ctrl-C stops it. In another terminal, try:", s.page)
		say("  miniwatch get --crosshare-url %s --data-dir %s", config.CrosshareURL, dir)
		return nil
	})
	err = group.Wait()
	if ctx.Err() != nil {
		return d.Close() // Ctrl-C is how a demo is meant to end
	}
	return errors.Join(err, d.Close())
}

// serveStandIns serves them until ctx ends, and returns the settings that lead to them.
func (s *story) serveStandIns(ctx context.Context) (app.Config, error) {
	site, err := serveOnLoopback(ctx, s.site)
	if err != nil {
		return app.Config{}, err
	}
	hub, err := serveOnLoopback(ctx, s.hub)
	if err != nil {
		return app.Config{}, err
	}
	boards, err := serveOnLoopback(ctx, s.boards)
	if err != nil {
		return app.Config{}, err
	}
	return app.Config{
		CrosshareURL: site,
		Pace:         scraper.NoPace,
		BoardsURL:    boards,
		Canary: app.CanaryConfig{
			GitHubURL: hub,
			Repo:      fixtures.GitHubRepo,
			Token:     fixtures.GitHubToken,
			WriteGap:  time.Millisecond,
		},
	}, nil
}

func serveOnLoopback(ctx context.Context, standIn http.Handler) (url string, err error) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: standIn, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(socket) }()
	return "http://" + socket.Addr().String(), nil
}
