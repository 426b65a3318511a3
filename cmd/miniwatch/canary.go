package main

import (
	"cmp"
	"errors"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/issuer"
)

type canaryCmd struct {
	canaryFlags
	NoReport  bool   `help:"Check only, even if a repository is set."`
	TestAlert bool   `help:"Instead of checking, open and close a test issue."`
	Record    string `placeholder:"FILE" help:"Also write the run's responses to a HAR file. It holds a puzzle."`
	Replay    string `placeholder:"FILE" help:"Check a HAR file instead of the site. Nothing is reported or recorded."`
}

func (canaryCmd) Help() string {
	return "It exits 1 unless the check passes, and 3 if its report is undelivered. " +
		"Under GitHub Actions it reports to the workflow's repository.\n\n" +
		examples(
			"canary",
			"canary --github-repo you/app --label bug",
			"canary --app-command 'dart run tool/crosshare_canary.dart'",
			"canary --watch boards --boards-url https://boards.example",
			"canary --replay run.har --app mended.yaml",
		)
}

func (cmd canaryCmd) checkFlags() error {
	switch {
	case len(cmd.Watch) > 1:
		return fail.Usage("canary checks one service; run it once for each --watch, or use serve")
	case cmd.Replay != "" && cmd.Record != "":
		return fail.Usage("--replay reads a recording and --record makes one; use one of them")
	case cmd.TestAlert && cmd.Replay+cmd.Record != "":
		return fail.Usage("--test-alert makes no check; leave out --record and --replay")
	case cmd.Record != "":
		return checkRecordingPath(cmd.Record)
	default:
		return nil
	}
}

func (cmd canaryCmd) Run(c *cli) error {
	if err := cmd.checkFlags(); err != nil {
		return err
	}
	job := currentActionsJob()
	settings := cmd.settings()
	settings.Repo = cmp.Or(settings.Repo, job.repo)
	settings.RunLink = job.link
	if cmd.NoReport || cmd.Replay != "" {
		settings.Repo = ""
	}
	a, err := c.open(func(config *app.Config) { config.Canary = settings })
	if err != nil {
		return err
	}

	switch {
	case cmd.TestAlert:
		return testAlert(c, a)
	case cmd.Replay != "":
		return cmd.replay(c, a, job)
	default:
		return cmd.check(c, a, job)
	}
}

func (cmd canaryCmd) check(c *cli, a *app.App, job actionsJob) error {
	checked, err := a.Watches.Check(c.ctx)
	if err != nil {
		return err
	}
	for _, warning := range checked.Warnings {
		note("warning: %s", warning.Message)
	}

	// The run has been made, so each of these is tried whatever became of the others.
	var failures []error
	if checked.Undelivered != nil {
		failures = append(failures, fail.New(miniwatch.Undelivered, "%s", checked.Undelivered.Message))
	}
	if cmd.Record != "" {
		failures = append(failures, writeRecording(cmd.Record, checked.Evidence))
	}
	failures = append(failures, job.publish(checked), job.publishRegistry(c, a, checked))
	return reportChecked(c, checked, errors.Join(failures...))
}

func (cmd canaryCmd) replay(c *cli, a *app.App, job actionsJob) error {
	recording, err := awaitRecording(c.ctx, cmd.Replay)
	if err != nil {
		return err
	}
	checked, err := a.Watches.Replay(c.ctx, recording)
	if err != nil {
		return err
	}
	return reportChecked(c, checked, job.publish(checked))
}

func reportChecked(c *cli, checked watch.Checked, failure error) error {
	err := reportPartial(c, checked, failure, func(p printer) {
		drawRun(p, checked.Headline, checked.Run)
		p.line("")
		p.line("%s", cmp.Or(checked.Diagnosis(), "pass"))
		if issue := checked.Issue; issue != nil && issue.Action != issuer.None {
			p.line("issue #%d %s: %s", issue.Number, issue.Action, issue.URL)
		}
	})
	if err == nil && checked.Status != canary.Pass {
		return errReported
	}
	return err
}

func testAlert(c *cli, a *app.App) error {
	issue, err := a.Watches.Selected()[0].TestAlert(c.ctx)
	if err != nil {
		return err
	}
	result := struct {
		Issue issuer.Result `json:"issue"`
	}{Issue: issue}
	return report(c, result, func(p printer) {
		p.line("Opened and closed test issue #%d: %s", issue.Number, issue.URL)
	})
}
