package main

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/internal/app"
)

// canaryFlags are those that canary and serve share.
type canaryFlags struct {
	Watch []string `default:"crosshare" placeholder:"NAME" help:"crosshare or boards; serve takes a list of them."`

	MaxAge time.Duration `default:"48h" help:"How late a mini, or a job of Challenge Boards, may be."`

	App string `default:"crosscue" placeholder:"crosscue|none|FILE" help:"The contract that says what the app needs."`

	AppCommand string        `placeholder:"CMD" help:"Run the app's own check instead; it is given CROSSHARE_URL."`
	AppTimeout time.Duration `default:"10m" help:"How long that command may take."`

	GithubRepo string `placeholder:"OWNER/NAME" help:"Report to this repository, with the token in GITHUB_TOKEN."`
	GithubURL  string `placeholder:"ROOT" help:"GitHub's whole API root. The default is GITHUB_API_URL, else GitHub's."`

	Label []string `placeholder:"NAME" help:"Put this label on an issue that we open. It can be repeated."`

	SourceRepo   string `default:"${source}" placeholder:"OWNER/NAME|none" help:"Where to look for suspect commits."`
	HeartbeatURL string `placeholder:"URL" help:"Ping this Healthchecks or Uptime Kuma address after each run."`
}

func (f canaryFlags) Validate() error {
	if f.MaxAge <= 0 {
		return errors.New("--max-age must be above zero, such as 48h")
	}
	if f.AppTimeout <= 0 {
		return errors.New("--app-timeout must be above zero, such as 10m")
	}
	return nil
}

func (f canaryFlags) settings() app.CanaryConfig {
	return app.CanaryConfig{
		Watches:      f.Watch,
		MaxAge:       f.MaxAge,
		App:          f.App,
		AppCommand:   f.AppCommand,
		AppTimeout:   f.AppTimeout,
		Repo:         f.GithubRepo,
		GitHubURL:    cmp.Or(f.GithubURL, os.Getenv("GITHUB_API_URL")),
		Token:        os.Getenv("GITHUB_TOKEN"),
		Labels:       f.labels(),
		SourceRepo:   f.SourceRepo,
		HeartbeatURL: f.HeartbeatURL,
	}
}

// labels also takes them one to a line, as a workflow's input may give them.
func (f canaryFlags) labels() (labels []string) {
	for line := range strings.Lines(strings.Join(f.Label, "\n")) {
		if label := strings.TrimSpace(line); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}
