package main

import (
	"strings"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/watch"
)

type runsCmd struct {
	ID     string `arg:"" optional:"" help:"A run's id, or the start of it. With none, the runs are listed."`
	Record string `placeholder:"FILE" help:"Write the run's responses to a HAR file. It holds a puzzle."`
	Limit  int    `default:"20" help:"How many runs to list."`
}

func (runsCmd) Help() string { return examples("runs", "runs 7DNE32", "runs 7DNE32 --record run.har") }

func (cmd runsCmd) Run(c *cli) error {
	if cmd.ID == "" && cmd.Record != "" {
		return fail.Usage("say which run to write out; `miniwatch runs` lists their ids")
	}
	if cmd.Limit < 1 {
		return fail.Usage("--limit must be at least 1")
	}
	a, err := c.open(anySite)
	if err != nil {
		return err
	}
	if cmd.ID == "" {
		return cmd.list(c, a)
	}
	run, err := a.Runs.Find(c.ctx, cmd.ID)
	if err != nil {
		return err
	}
	if cmd.Record != "" {
		return cmd.record(c, a, run)
	}
	return report(c, run, func(p printer) { drawRunDetail(p, run) })
}

func (cmd runsCmd) list(c *cli, a *app.App) error {
	list, err := a.Runs.List(c.ctx, "", cmd.Limit)
	if err != nil {
		return err
	}
	return report(c, list, func(p printer) {
		if len(list.Runs) == 0 {
			p.line("The canary has not run yet; try `miniwatch canary`.")
			return
		}
		p.row("ID", "STARTED", "WATCH", "STATUS", "FOUND")
		for _, run := range list.Runs {
			p.row(run.ID, text.Stamp(run.StartedAt), run.Watch, string(run.Status), a.Runs.Headline(run))
		}
	})
}

func (cmd runsCmd) record(c *cli, a *app.App, run app.RunDetail) error {
	if err := checkRecordingPath(cmd.Record); err != nil {
		return err
	}
	recording, err := a.Runs.Evidence(c.ctx, run)
	if err != nil {
		return err
	}
	if err := writeRecording(cmd.Record, recording); err != nil {
		return err
	}
	if run.EvidenceRun != run.ID {
		note("these are the responses of run %s, the first with the same diagnosis", run.EvidenceRun)
	}
	return report(c, run, func(p printer) {
		p.line("Wrote %s to %s.", text.Count(len(recording.Exchanges), "response"), cmd.Record)
	})
}

func drawRunDetail(p printer, run app.RunDetail) {
	p.line("Run %s, %s, %s", run.ID, text.Stamp(run.StartedAt), run.Trigger)
	drawRun(p, run.Headline, run.Run)
	if run.Issue != nil {
		drawSection(p, "Issue", run.Issue.URL)
	}
	drawSection(p, "To reproduce it", run.Replay)
}

// drawRun leads with who is hurt, then says what changed, and ends with the stages.
func drawRun(p printer, headline string, run canary.Run) {
	p.line("%s.", headline)
	if watch.AppIsHurt(run.Verdict) {
		drawSection(p, "What is wrong", watch.Cause(run.Verdict))
	}
	drawSection(p, "What changed", watch.ChangeLines(run.Verdict))
	var suspects []string
	for _, commit := range run.Suspects {
		suspects = append(suspects, watch.SuspectLine(commit))
	}
	drawSection(p, "Suspect commits", strings.Join(suspects, "\n"))
	drawSection(p, "Notes", strings.Join(watch.Notes(run.Verdict), "\n"))
	p.line("")
	p.lines(watch.StageLines(run.Verdict))
}

// drawSection draws nothing for an empty body.
func drawSection(p printer, title, body string) {
	if body == "" {
		return
	}
	p.line("")
	p.line("%s:", title)
	for line := range strings.Lines(body) {
		p.line("  %s", strings.TrimRight(line, "\r\n"))
	}
}
