package main

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/issuer"
)

type canaryFlags struct {
	MaxAge       time.Duration `default:"48h" help:"How long after the newest mini's day the site counts as stale."`
	GithubRepo   string        `placeholder:"OWNER/NAME" help:"Report to this repository, with the token in GITHUB_TOKEN."`
	GithubURL    string        `placeholder:"ROOT" help:"GitHub's whole API root. The default is GITHUB_API_URL, else that of github.com."`
	HeartbeatURL string        `placeholder:"URL" help:"Ping this after each run, with /fail added unless it passed."`
}

func (f canaryFlags) Validate() error {
	if f.MaxAge <= 0 {
		return errors.New("--max-age must be above zero, such as 48h")
	}
	return nil
}

func (f canaryFlags) settings() app.CanaryConfig {
	return app.CanaryConfig{
		MaxAge: f.MaxAge, Repo: f.GithubRepo, GitHubURL: cmp.Or(f.GithubURL, os.Getenv("GITHUB_API_URL")),
		Token: os.Getenv("GITHUB_TOKEN"), HeartbeatURL: f.HeartbeatURL,
	}
}

type canaryCmd struct {
	canaryFlags
	NoReport  bool `help:"Check only, even if a repository is set."`
	TestAlert bool `help:"Instead of checking, open and close a test issue."`
}

func (canaryCmd) Help() string {
	return "It exits 1 unless the check passes, and 3 if its report is undelivered. Under GitHub Actions it reports to the workflow's repository.\n\n" +
		examples("canary", "canary --github-repo you/app", "canary --github-repo you/app --test-alert")
}

func (cmd canaryCmd) Run(c *cli) error {
	settings, job := cmd.settings(), currentActionsJob()
	settings.Repo, settings.RunLink = cmp.Or(settings.Repo, job.repo), job.link
	if cmd.NoReport {
		settings.Repo = ""
	}
	a, err := c.open(func(config *app.Config) { config.Canary = settings })
	if err != nil {
		return err
	}
	if cmd.TestAlert {
		return testAlert(c, a)
	}
	checked, err := a.Watches.Selected()[0].Check(c.ctx)
	if checked.Status == "" {
		return err
	}
	if checked.Undelivered != nil {
		err = fail.New(miniwatch.Undelivered, "%s", checked.Undelivered.Message)
	}
	if err := reportPartial(c, checked, errors.Join(err, job.publish(checked)), func(p printer) {
		for line := range strings.Lines(checked.String()) {
			p.line("%s", strings.TrimSpace(line))
		}
		p.line("")
		p.line("%s", cmp.Or(checked.Diagnosis(), "pass"))
		if issue := checked.Issue; issue != nil && issue.Action != issuer.None {
			p.line("issue #%d %s: %s", issue.Number, issue.Action, issue.URL)
		}
	}); err != nil || checked.Status == canary.Pass {
		return err
	}
	return errReported
}

func testAlert(c *cli, a *app.App) error {
	issue, err := a.Watches.Selected()[0].TestAlert(c.ctx)
	if err != nil {
		return err
	}
	return report(c, struct {
		Issue issuer.Result `json:"issue"`
	}{issue}, func(p printer) { p.line("Opened and closed test issue #%d: %s", issue.Number, issue.URL) })
}
