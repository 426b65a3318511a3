package main

import (
	"cmp"
	"errors"
	"log/slog"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/daemon"
	"github.com/miniwatch/miniwatch/internal/web"
)

type serveCmd struct {
	Listen   string `placeholder:"HOST:PORT" help:"Where to serve (default ${listen}). Beyond loopback, set a token."`
	Schedule string `default:"${schedule}" help:"When the canary runs: cron fields in UTC, or @every 12h."`
	Daily    bool   `help:"Download each day's mini."`

	APIToken  string `placeholder:"TOKEN" help:"Guard all but /healthz. Prefer the variable: others can see a flag."`
	ReadToken string `placeholder:"TOKEN" help:"A second token, which opens only the registry and the metrics."`
	MinClient string `placeholder:"X.Y.Z" help:"Refuse /v1 calls from older clients."`
	Container bool   `help:"With a token, listen on all interfaces by default. The image sets this."`

	canaryFlags
	BoardsHeartbeatURL string `placeholder:"URL" help:"The heartbeat of the boards watch, when both watches run."`
}

func (serveCmd) Help() string {
	return "It logs to stderr, as JSON with --json.\n\n" + examples(
		"serve --github-repo you/app --contact you@example.org",
		"serve --watch crosshare,boards --boards-url https://boards.example",
		"serve --daily",
	)
}

func (cmd serveCmd) Run(c *cli) error {
	config, err := cmd.config(c)
	if err != nil {
		return err
	}
	guarded := config.Web.Token != ""
	listener, err := daemon.Listen(cmd.address(guarded, config.App.Logger), guarded)
	if err != nil {
		return err
	}
	defer listener.Close()

	d, err := daemon.Open(c.ctx, config)
	if err != nil {
		return err
	}
	err = d.Serve(c.ctx, listener)
	return errors.Join(err, d.Close())
}

func (cmd serveCmd) config(c *cli) (daemon.Config, error) {
	if c.Now != "" {
		return daemon.Config{}, fail.Usage("the daemon needs the real clock; leave out --now")
	}
	config, err := c.config()
	if err != nil {
		return daemon.Config{}, err
	}
	config.Logger = c.logger(slog.LevelInfo)
	config.Canary = cmd.settings()
	config.Canary.Schedule = cmd.Schedule
	config.Canary.BoardsHeartbeatURL = cmd.BoardsHeartbeatURL
	return daemon.Config{
		App:   config,
		Daily: cmd.Daily,
		Web: web.Config{
			Token:     strings.TrimSpace(cmd.APIToken),
			ReadToken: strings.TrimSpace(cmd.ReadToken),
			MinClient: cmd.MinClient,
		},
	}, nil
}

func (cmd serveCmd) address(guarded bool, log *slog.Logger) string {
	if cmd.Container && !guarded {
		log.Warn("with no API token the daemon listens only on the container's loopback, " +
			"so a published port will not answer; set MINIWATCH_API_TOKEN")
	}
	if cmd.Container && guarded && cmd.Listen == "" {
		return strings.TrimPrefix(defaultListen, "127.0.0.1")
	}
	return cmp.Or(cmd.Listen, defaultListen)
}
