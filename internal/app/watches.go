package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper"
)

// The names of the watches.
const (
	CrosshareWatch = "crosshare"
)

// alertQueues names the outbox queue of each watch's reports.
var alertQueues = map[string]string{CrosshareWatch: "alerts"}

// CanaryConfig sets up the watches and their reports.
type CanaryConfig struct {
	// Watches names those that this process runs. The default is Crosshare's.
	Watches  []string
	MaxAge   time.Duration
	Schedule string
	// Poll is how often the clock is read again.
	Poll time.Duration

	// With no Repo nothing is reported.
	Repo, GitHubURL, Token string
	WriteGap               time.Duration
	// RunLink is put in each report.
	RunLink      string
	HeartbeatURL string
}

// Watches is a watch for each service that miniwatch knows.
type Watches struct {
	all      []*watch.Watch
	selected []*watch.Watch
}

func newWatches(config Config, dir *DataDir, client *scraper.Client) (*Watches, error) {
	config.Canary.MaxAge = cmp.Or(config.Canary.MaxAge, canary.DefaultMaxAge)
	settings, err := watchSettings(config)
	if err != nil {
		return nil, err
	}
	stores := watch.Stores{History: dir.history, Outbox: dir.outbox, State: dir.state}
	crosshare, err := watch.New(crosshareService(config, dir, client), settings, stores)
	if err != nil {
		return nil, err
	}
	w := &Watches{all: []*watch.Watch{crosshare}}
	return w, w.choose(config.Canary.Watches)
}

func watchSettings(config Config) (watch.Config, error) {
	c := config.Canary
	schedule, err := canary.ParseSchedule(cmp.Or(c.Schedule, canary.DefaultSchedule))
	if err != nil {
		return watch.Config{}, err
	}
	return watch.Config{
		Schedule: schedule,
		Poll:     c.Poll,
		GitHub: watch.GitHub{
			Repo:      c.Repo,
			URL:       c.GitHubURL,
			Token:     c.Token,
			RunLink:   c.RunLink,
			WriteGap:  c.WriteGap,
			Transport: config.Transport("github"),
		},
		Heartbeat: watch.Heartbeat{URL: c.HeartbeatURL, Transport: config.Transport("heartbeat")},
		Now:       config.Now,
		Logger:    config.Logger,
	}, nil
}

func (w *Watches) choose(names []string) error {
	if len(names) == 0 {
		names = []string{CrosshareWatch}
	}
	for _, name := range names {
		chosen := find(w.all, name)
		if chosen == nil {
			return fail.Usage("there is no watch named %.40q; use crosshare or boards", name)
		}
		if !slices.Contains(w.selected, chosen) {
			w.selected = append(w.selected, chosen)
		}
	}
	return nil
}

func find(watches []*watch.Watch, name string) *watch.Watch {
	for _, candidate := range watches {
		if strings.EqualFold(candidate.Name(), strings.TrimSpace(name)) {
			return candidate
		}
	}
	return nil
}

// Selected returns the watches that this process runs. There is at least one.
func (w *Watches) Selected() []*watch.Watch { return w.selected }

// Named returns a watch that this process runs, or the first of them for "".
func (w *Watches) Named(name string) (*watch.Watch, error) {
	if name == "" {
		return w.selected[0], nil
	}
	if found := find(w.selected, name); found != nil {
		return found, nil
	}
	return nil, fail.Usage("no watch named %.40q runs here; see --watch", name)
}

// Enlist readies the watches for a daemon that is starting.
func (w *Watches) Enlist(ctx context.Context) error {
	for _, each := range w.all {
		if !slices.Contains(w.selected, each) {
			each.Retire(ctx)
			continue
		}
		if err := each.Enlist(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *Watches) close() {
	for _, each := range w.all {
		each.Close()
	}
}

// LongestCheck bounds a check with its report, even if every request hangs.
func (w *Watches) LongestCheck() time.Duration { return 5 * time.Minute }
