package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/watch"
)

// actionsJob is the GitHub Actions job that we run in. It is zero anywhere else.
type actionsJob struct {
	repo, link              string
	summaryPath, outputPath string
}

func currentActionsJob() actionsJob {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return actionsJob{}
	}
	job := actionsJob{
		repo:        os.Getenv("GITHUB_REPOSITORY"),
		summaryPath: os.Getenv("GITHUB_STEP_SUMMARY"),
		outputPath:  os.Getenv("GITHUB_OUTPUT"),
	}
	if run := os.Getenv("GITHUB_RUN_ID"); run != "" {
		server := cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://github.com")
		job.link = fmt.Sprintf("%s/%s/actions/runs/%s", server, job.repo, run)
	}
	return job
}

// publish writes the step's summary and its outputs. Outside text goes only into the summary, as code.
func (job actionsJob) publish(checked watch.Checked) error {
	var appStatus canary.AppStatus
	if checked.App != nil {
		appStatus = checked.App.Status
	}
	outputs := fmt.Sprintf("status=%s\nissue=%s\napp=%s\n", checked.Status, issueNumber(checked), appStatus)
	return errors.Join(appendTo(job.summaryPath, summaryOf(checked)), appendTo(job.outputPath, outputs))
}

// publishRegistry writes the registry as SQL, and gives the file's path as an output.
func (job actionsJob) publishRegistry(c *cli, a *app.App, checked watch.Checked) error {
	if job.outputPath == "" || checked.Watch != canary.CrosshareWatch {
		return nil
	}
	path, err := filepath.Abs(a.DataDir.Path("registry.sql"))
	if err != nil {
		return err
	}
	err = disk.Replace(path, 0o644, func(w io.Writer) error { return a.Puzzles.Registry.WriteSQL(c.ctx, w, "") })
	if err != nil {
		return err
	}
	return appendTo(job.outputPath, "registry="+path+"\n")
}

// issueNumber is "" if the run concerns no issue.
func issueNumber(checked watch.Checked) string {
	if checked.Issue == nil || checked.Issue.Number == 0 {
		return ""
	}
	return strconv.Itoa(checked.Issue.Number)
}

func summaryOf(checked watch.Checked) string {
	var summary strings.Builder
	fmt.Fprintf(&summary, "### %s\n\n", checked.Headline)
	summary.WriteString("| Stage | Status | Kind | Time |\n|---|---|---|---:|\n")
	for _, stage := range checked.Stages {
		fmt.Fprintf(&summary, "| %s | %s | %s | %d ms |\n", stage.Name, stage.Status, stage.Kind, stage.DurationMs)
	}

	var details strings.Builder
	drawRun(printer{&details}, checked.Headline, checked.Run)
	summary.WriteString("\n" + text.Fence(details.String()))

	if number := issueNumber(checked); number != "" {
		fmt.Fprintf(&summary, "\nIssue #%s: %s.\n", number, checked.Issue.Action)
	}
	if checked.Undelivered != nil {
		summary.WriteString("\n**The report did not reach GitHub.**\n\n" + text.Fence(checked.Undelivered.Message))
	}
	return summary.String()
}

func appendTo(path, content string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
