package main

import (
	"slices"
	"strconv"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

type outboxCmd struct {
	List  outboxListCmd  `cmd:"" default:"withargs" help:"Show the results that are not delivered."`
	Flush outboxFlushCmd `cmd:"" help:"Try all that is queued or held, now."`
	Retry outboxRetryCmd `cmd:"" help:"Queue entries again, such as rejected ones."`
	Drop  outboxDropCmd  `cmd:"" help:"Give up on entries."`
}

func (outboxCmd) Help() string { return examples("outbox list", "outbox flush") }

// withEntries runs a use case that returns entries, and prints them.
func withEntries(c *cli, useCase func(*app.App) (app.Entries, error)) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	entries, err := useCase(a)
	if err != nil {
		return err
	}
	return reportEntries(c, entries, nil)
}

type outboxListCmd struct {
	All bool `help:"Include the delivered."`
}

func (outboxListCmd) Help() string { return examples("outbox list --all") }

func (cmd outboxListCmd) Run(c *cli) error {
	return withEntries(c, func(a *app.App) (app.Entries, error) { return a.Results.Outbox(c.ctx, cmd.All) })
}

type outboxFlushCmd struct{}

func (outboxFlushCmd) Help() string {
	return "It exits 1 if any result is still queued or held.\n\n" + examples("outbox flush")
}

func (outboxFlushCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	entries, err := a.Results.FlushAll(c.ctx)
	if err != nil {
		return err
	}
	if left := entries.Pending(); left > 0 {
		err = fail.New(miniwatch.Incomplete, "%s not delivered, but safe in the outbox; flush again later, or run the daemon", text.Count(left, "result"))
	}
	return reportEntries(c, entries, err)
}

type idsArg struct {
	IDs []int64 `arg:"" name:"id" help:"Entries, as outbox list numbers them."`
}

func (arg idsArg) distinct() []int64 { return slices.Compact(slices.Sorted(slices.Values(arg.IDs))) }

type outboxRetryCmd struct{ idsArg }

func (outboxRetryCmd) Help() string {
	return "The daemon or the next flush sends them.\n\n" + examples("outbox retry 12 13")
}

func (cmd outboxRetryCmd) Run(c *cli) error {
	return withEntries(c, func(a *app.App) (app.Entries, error) { return a.Results.Requeue(c.ctx, cmd.distinct()) })
}

type outboxDropCmd struct{ idsArg }

func (outboxDropCmd) Help() string { return examples("outbox drop 12") }

func (cmd outboxDropCmd) Run(c *cli) error {
	return withEntries(c, func(a *app.App) (app.Entries, error) { return a.Results.Drop(c.ctx, cmd.distinct()) })
}

func reportEntries(c *cli, entries app.Entries, failure error) error {
	return reportPartial(c, entries, failure, func(p printer) {
		if len(entries.Entries) == 0 {
			p.line("Nothing is waiting.")
			return
		}
		p.row("ID", "PLAYER", "DATE", "TITLE", "TIME", "STATE")
		for _, e := range entries.Entries {
			state := string(e.State)
			if e.Reason != "" {
				state += " (" + e.Reason + "): " + e.Detail
			}
			p.row(strconv.FormatInt(e.ID, 10), e.Player, e.Result.PublishedOn.String(), text.Clip(e.Result.PuzzleTitle, 40), text.Stopwatch(e.Result.ElapsedMs), state)
		}
	})
}
