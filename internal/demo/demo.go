// Package demo runs the real daemon on stand-ins, and walks it through an outage.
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
	s := &story{say: say, site: fixtures.NewCrosshare(time.Now), hub: fixtures.NewGitHub(time.Now), boards: fixtures.NewBoards(time.Now)}
	var urls []string
	for _, standIn := range []http.Handler{s.site, s.hub, s.boards} {
		socket, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		server := &http.Server{Handler: standIn, ReadHeaderTimeout: time.Minute}
		defer server.Close()
		go func() { _ = server.Serve(socket) }()
		urls = append(urls, "http://"+socket.Addr().String())
	}
	d, err := daemon.Open(ctx, daemon.Config{Daily: true, Web: web.Config{Demo: true}, App: app.Config{
		DataDir: dir, CrosshareURL: urls[0], Pace: scraper.NoPace, BoardsURL: urls[2], Logger: logger,
		Canary: app.CanaryConfig{GitHubURL: urls[1], Repo: fixtures.GitHubRepo, Token: fixtures.GitHubToken, WriteGap: time.Millisecond},
	}})
	if err != nil {
		return err
	}
	s.app = d.App
	page := "http://" + listener.Addr().String()
	say("This is the real daemon on made-up puzzles and stand-in services. Nothing leaves this machine.")
	say("Status page: %s", page)
	say("")

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return d.Serve(running, listener) })
	group.Go(func() error {
		if err := s.tell(running); err != nil {
			return err
		}
		say("")
		say("Still serving at %s; Ctrl-C stops it. In another terminal, try:", page)
		say("  miniwatch get --crosshare-url %s --data-dir %s", urls[0], dir)
		return nil
	})
	if err = group.Wait(); ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, d.Close())
}
