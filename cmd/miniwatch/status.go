package main

import (
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

type statusCmd struct{ playerFlag }

func (statusCmd) Help() string { return examples("status", "status --json") }

func (cmd statusCmd) Run(c *cli) error {
	a, err := c.open(anySite)
	if err != nil {
		return err
	}
	status, err := a.Status.Read(c.ctx, cmd.Player)
	if err != nil {
		return err
	}
	return report(c, status, func(p printer) { drawStatus(p, status, a.Now()) })
}

func drawStatus(p printer, s app.Status, now time.Time) {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "never"
		}
		return fmt.Sprintf("%s (%s)", text.Stamp(t), text.Relative(t, now))
	}
	p.line("%s.", s.Canary.Headline)
	p.line("")
	p.row("last run", when(s.Canary.Last.StartedAt))
	if diagnosis := s.Canary.Last.Diagnosis(); diagnosis != "" {
		p.row("found", diagnosis)
	}
	if s.DaemonRunning {
		p.row("next run", when(s.Canary.NextRunAt))
	} else {
		p.row("daemon", "not running")
	}
	if issue := s.Canary.Issue; issue != nil {
		p.row("open issue", issue.URL)
	}
	stored := text.Count(s.Archive.Puzzles, "puzzle")
	if !s.Archive.Newest.IsZero() {
		stored += ", the newest from " + s.Archive.Newest.String()
	}
	p.row("archive", stored)
	p.row("outbox", fmt.Sprintf("%d queued, %d held, %d rejected, %d delivered", s.Outbox.Queued, s.Outbox.Held, s.Outbox.Rejected, s.Outbox.Delivered))
	record := fmt.Sprintf("%s, streak %d (best %d)", text.Count(s.Solver.Solves, "solve"), s.Solver.Streak.Current, s.Solver.Streak.Best)
	if s.Solver.BestMs != 0 {
		record += ", best time " + text.Stopwatch(s.Solver.BestMs)
	}
	p.row("player "+s.Solver.Player, record)
	p.row("housekeeping", when(s.Housekeeping.LastRunAt))
	for i, warning := range s.Warnings {
		if i == 0 {
			p.line("")
		}
		p.line("! %s", warning.Message)
	}
}
