package app

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/watch"
)

// CanaryConfig sets up the watches and their reports. Its zero value has the defaults of the flags.
type CanaryConfig struct {
	// Watches names those that this process runs. The default is Crosshare's.
	Watches  []string
	MaxAge   time.Duration
	Schedule string
	// Poll is how often the clock is read again.
	Poll time.Duration

	// App is "crosscue", "none" or a contract's file. AppCommand runs in the contract's place.
	App, AppCommand string
	AppTimeout      time.Duration

	// With no Repo nothing is reported.
	Repo, GitHubURL, Token string
	Labels                 []string
	// SourceRepo is where to look for suspect commits, or "none".
	SourceRepo string
	WriteGap   time.Duration
	// RunLink is put in each report.
	RunLink string

	// HeartbeatURL is Crosshare's watch's, or that of Challenge Boards if it is the only watch.
	HeartbeatURL, BoardsHeartbeatURL string
}

var repoName = regexp.MustCompile(`^[\w-]+/[\w.-]+$`)

// sourceRepo returns "" for "none".
func (c CanaryConfig) sourceRepo() (string, error) {
	repo := cmp.Or(strings.TrimSpace(c.SourceRepo), DefaultSourceRepo)
	if strings.EqualFold(repo, "none") {
		return "", nil
	}
	if !repoName.MatchString(repo) {
		return "", fail.Usage("--source-repo must be OWNER/NAME or none, not %.60q", repo)
	}
	return repo, nil
}

// maxAgeFlag is "" for the default.
func (c CanaryConfig) maxAgeFlag() string {
	if c.MaxAge == canary.DefaultMaxAge {
		return ""
	}
	return "--max-age " + c.MaxAge.String()
}

// watchNames returns the chosen watches, each once and in lower case.
func (c CanaryConfig) watchNames() ([]string, error) {
	var names []string
	for _, typed := range c.Watches {
		name := strings.ToLower(strings.TrimSpace(typed))
		if _, known := alertQueues[name]; !known {
			return nil, unknownWatch(typed)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{canary.CrosshareWatch}, nil
	}
	return names, nil
}

func unknownWatch(typed string) error {
	return fail.Usage("there is no watch named %.40q; use crosshare or boards", typed)
}

// crosshareSettings returns the settings of Crosshare's watch.
func crosshareSettings(config Config) (watch.Config, error) {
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
			Labels:    c.Labels,
			Reporter:  reporterName(config.DataDir),
			RunLink:   c.RunLink,
			WriteGap:  c.WriteGap,
			Transport: config.Transport("github"),
		},
		Heartbeat: watch.Heartbeat{URL: c.HeartbeatURL, Transport: config.Transport("heartbeat")},
		Now:       config.Now,
		Logger:    config.Logger,
	}, nil
}

// reporterName tells this directory's reports from those of another machine or directory.
func reporterName(dataDir string) string {
	host, _ := os.Hostname() // the path alone will do
	path, _ := filepath.Abs(dataDir)
	return host + ":" + path
}

// boardsSettings differ from Crosshare's in two ways. The check runs at least
// daily, and it has its own heartbeat, so that its pass cannot hide Crosshare's failure.
func boardsSettings(c CanaryConfig, crosshare watch.Config, isOnlyWatch bool) (watch.Config, error) {
	settings := crosshare
	settings.Heartbeat.URL = c.BoardsHeartbeatURL
	if isOnlyWatch {
		settings.Heartbeat.URL = cmp.Or(c.BoardsHeartbeatURL, c.HeartbeatURL)
	}
	if firesDaily(settings.Schedule, settings.Now()) {
		return settings, nil
	}
	var err error
	settings.Schedule, err = canary.ParseSchedule(boardsSchedule)
	return settings, err
}

// firesDaily reports whether each day of the coming month has a slot.
func firesDaily(schedule canary.Schedule, now time.Time) bool {
	for days := range 31 {
		start := now.AddDate(0, 0, days)
		if schedule.After(start).After(start.AddDate(0, 0, 1)) {
			return false
		}
	}
	return true
}
