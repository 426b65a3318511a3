package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// globals are the flags of every command.
type globals struct {
	DataDir string `placeholder:"DIR" help:"Where everything is kept. The default is miniwatch in your data folder."`

	CrosshareURL string `placeholder:"URL" help:"Crosshare's address. The default is ${crosshare}."`
	Contact      string `placeholder:"ADDRESS" help:"How Crosshare can reach you; sent in the User-Agent."`

	Pace time.Duration `default:"1s" help:"Gap between Crosshare requests after a burst of 4; 0 for a local stand-in."`

	BoardsURL string `placeholder:"URL" help:"Challenge Boards' address. The default is where the player joined."`
	Now       string `placeholder:"TIME" help:"Stop the clock at an RFC 3339 time, for replaying recorded pages."`
	JSON      bool   `help:"Print one JSON object, on failure too."`

	ShowVersion kong.VersionFlag `name:"version" env:"-" help:"Print the version."`
}

// cli is what every command runs with.
type cli struct {
	*globals
	ctx     context.Context
	app     *app.App
	printed bool // the one JSON object
}

func (g *globals) config() (app.Config, error) {
	config := app.Config{
		CrosshareURL: g.CrosshareURL,
		Contact:      g.Contact,
		Pace:         cmp.Or(g.Pace, scraper.NoPace),
		BoardsURL:    g.BoardsURL,
		Logger:       g.logger(slog.LevelWarn),
	}
	if g.Pace < 0 {
		return config, fail.Usage("--pace cannot be negative")
	}
	if g.Now != "" {
		now, err := boards.ParseInstant(g.Now)
		if err != nil {
			return config, fail.Usage("--now: %w", err)
		}
		config.Now = func() time.Time { return now }
	}
	var err error
	config.DataDir, err = g.dataDir()
	return config, err
}

func (g *globals) dataDir() (string, error) {
	if strings.HasPrefix(g.DataDir, "~/") { // no shell expands it in --data-dir=~/x or a unit file
		return kong.ExpandPath(g.DataDir), nil
	}
	if g.DataDir != "" {
		return g.DataDir, nil
	}
	base, err := userDataFolder()
	if err != nil {
		return "", fail.Usage("cannot find your data folder: %w; set --data-dir", err)
	}
	return filepath.Join(base, "miniwatch"), nil
}

func userDataFolder() (string, error) {
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return base, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%
	case "darwin":
		return os.UserConfigDir() // Application Support
	default:
		home, err := os.UserHomeDir()
		return filepath.Join(home, ".local", "share"), err
	}
}

// open returns the app, which run closes.
func (c *cli) open(adjust ...func(*app.Config)) (*app.App, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	for _, change := range adjust {
		change(&config)
	}
	// This reads the file of --app, which may be a pipe.
	c.app, err = disk.Await(c.ctx, func() (*app.App, error) { return app.New(config) })
	return c.app, err
}

func anySite(config *app.Config) { config.AnySite = true }

type offlineFlag struct {
	Offline bool `help:"Make no request; use only what is stored."`
}

func (f offlineFlag) mode() archive.Mode {
	if f.Offline {
		return archive.Offline
	}
	return archive.Default
}

type playerFlag struct {
	Player string `default:"me" help:"The local name of the player."`
}

// words is an argument that may be typed with spaces and no quotes, such as Nov 20 2026.
type words []string

func (w words) String() string { return strings.Join(w, " ") }
