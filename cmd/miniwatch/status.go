package main

import (
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

type statusCmd struct{ playerFlag }

func (statusCmd) Help() string { return examples("status", "status --json") }

func (cmd statusCmd) Run(c *cli) error {
	a, err := c.open(anySite)
	if err != nil {
		return err
	}
	status, err := a.Status.ReadKnown(c.ctx, cmd.Player)
	if err != nil {
		return err
	}
	return report(c, status, func(p printer) { drawStatus(p, status, a.Now()) })
}

func drawStatus(p printer, status app.KnownStatus, now time.Time) {
	for _, watched := range status.Watches {
		drawWatch(p, watched.Status, now)
		p.line("")
	}
	daemon := "not running"
	if status.DaemonRunning {
		daemon = "running"
	}
	p.row("daemon", daemon)
	drawStores(p, status, now)

	if len(status.Warnings) > 0 {
		p.line("")
	}
	for _, warning := range status.Warnings {
		p.line("! %s", warning.Message)
	}
}

func drawWatch(p printer, watched watch.Status, now time.Time) {
	p.line("%s.", watched.Headline)
	p.row("last run", describeTime(watched.Last.StartedAt, now))
	if diagnosis := watched.Last.Diagnosis(); diagnosis != "" {
		p.row("found", diagnosis)
		p.row("more", "miniwatch runs "+watched.Last.ID)
	}
	if !watched.NextRunAt.IsZero() {
		p.row("next run", describeTime(watched.NextRunAt, now))
	}
	if watched.Issue != nil {
		p.row("open issue", watched.Issue.URL)
	}
}

// drawStores shows no figures for a store that could not be read, since zeros would be untrue.
func drawStores(p printer, status app.KnownStatus, now time.Time) {
	const unknown = "cannot be read; see below"
	if status.Archive == nil {
		p.row("archive", unknown)
	} else {
		p.row("archive", describeArchive(*status.Archive))
	}
	if status.Outbox == nil {
		p.row("outbox", unknown)
	} else {
		p.row("outbox", describeOutbox(status.Outbox.Stats))
		p.row("player "+status.Solver.Player, describeSolver(*status.Solver))
	}
	if status.Housekeeping == nil {
		p.row("housekeeping", unknown)
	} else {
		p.row("housekeeping", describeTime(status.Housekeeping.LastRunAt, now))
	}
}

func describeArchive(summary archive.Summary) string {
	stored := text.Count(summary.Puzzles, "puzzle")
	if !summary.Newest.IsZero() {
		stored += ", the newest from " + summary.Newest.String()
	}
	return stored
}

func describeOutbox(counts outbox.Stats) string {
	return fmt.Sprintf("%d queued, %d held, %d rejected, %d delivered",
		counts.Queued, counts.Held, counts.Rejected, counts.Delivered)
}

func describeSolver(solver app.Solver) string {
	record := fmt.Sprintf("%s, streak %d (best %d)",
		text.Count(solver.Solves, "solve"), solver.Streak.Current, solver.Streak.Best)
	if solver.BestMs != 0 {
		record += ", best time " + text.Stopwatch(solver.BestMs)
	}
	if solver.SolvedToday {
		return record + "; today's mini is solved"
	}
	return record + "; today's mini is not solved"
}

func describeTime(t, now time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return fmt.Sprintf("%s (%s)", text.Stamp(t), text.Relative(t, now))
}
