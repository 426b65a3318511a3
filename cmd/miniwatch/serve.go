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
	Listen    string `placeholder:"HOST:PORT" help:"Where to serve (default ${listen}). Beyond loopback this needs --api-token."`
	Schedule  string `default:"${schedule}" help:"When the canary runs: cron fields in UTC, or @every 12h."`
	Daily     bool   `help:"Download each day's mini."`
	APIToken  string `placeholder:"TOKEN" help:"Guard everything but /healthz. Prefer the variable, as others can see a flag."`
	MinClient string `placeholder:"X.Y.Z" help:"Refuse /v1 calls from older clients."`
	Container bool   `help:"With a token, listen on all interfaces by default. The image sets this."`
	canaryFlags
}

func (serveCmd) Help() string {
	return "It logs to stderr, as JSON with --json.\n\n" + examples("serve --github-repo you/app --contact you@example.org", "serve --daily")
}

func (cmd serveCmd) Run(c *cli) error {
	if c.Now != "" {
		return fail.Usage("the daemon needs the real clock; leave out --now")
	}
	config, err := c.config()
	if err != nil {
		return err
	}
	config.Logger, config.Canary = c.logger(slog.LevelInfo), cmd.settings()
	config.Canary.Schedule = cmd.Schedule
	token, address := strings.TrimSpace(cmd.APIToken), cmp.Or(cmd.Listen, defaultListen)
	if cmd.Container && token == "" {
		config.Logger.Warn("with no API token the daemon listens only on the container's loopback, so a published port will not answer; set MINIWATCH_API_TOKEN")
	} else if cmd.Container && cmd.Listen == "" {
		address = strings.TrimPrefix(defaultListen, "127.0.0.1")
	}
	listener, err := daemon.Listen(address, token != "")
	if err != nil {
		return err
	}
	defer listener.Close()
	d, err := daemon.Open(c.ctx, daemon.Config{App: config, Daily: cmd.Daily, Web: web.Config{Token: token, MinClient: cmd.MinClient}})
	if err != nil {
		return err
	}
	return errors.Join(d.Serve(c.ctx, listener), d.Close())
}
