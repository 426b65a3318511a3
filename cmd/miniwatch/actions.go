package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/watch"
)

// actionsJob is the GitHub Actions job that we run in. It is zero anywhere else.
type actionsJob struct{ repo, link, summaryPath, outputPath string }

func currentActionsJob() actionsJob {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return actionsJob{}
	}
	job := actionsJob{repo: os.Getenv("GITHUB_REPOSITORY"), summaryPath: os.Getenv("GITHUB_STEP_SUMMARY"), outputPath: os.Getenv("GITHUB_OUTPUT")}
	if run := os.Getenv("GITHUB_RUN_ID"); run != "" {
		job.link = fmt.Sprintf("%s/%s/actions/runs/%s", cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://github.com"), job.repo, run)
	}
	return job
}

// publish writes the step summary and the outputs. Scraped text goes only into the summary, as code.
func (job actionsJob) publish(checked watch.Checked) error {
	var summary strings.Builder
	fmt.Fprintf(&summary, "### Crosshare canary: %s\n\n| Stage | Status | Kind | Time |\n|---|---|---|---:|\n", checked.Status)
	for _, stage := range checked.Stages {
		fmt.Fprintf(&summary, "| %s | %s | %s | %d ms |\n", stage.Name, stage.Status, string(stage.Kind), stage.DurationMs)
	}
	summary.WriteString("\n" + text.Fence(checked.String()))
	issue := ""
	if checked.Issue != nil && checked.Issue.Number != 0 {
		issue = strconv.Itoa(checked.Issue.Number)
		fmt.Fprintf(&summary, "\nIssue #%s: %s.\n", issue, checked.Issue.Action)
	}
	if checked.Undelivered != nil {
		summary.WriteString("\n**The report did not reach GitHub.**\n\n" + text.Fence(checked.Undelivered.Message))
	}
	return errors.Join(appendTo(job.summaryPath, summary.String()), appendTo(job.outputPath, fmt.Sprintf("status=%s\nissue=%s\n", checked.Status, issue)))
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
