package main

import (
	"slices"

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

type outboxListCmd struct {
	All bool `help:"Include the delivered."`
}

func (outboxListCmd) Help() string { return examples("outbox list --all") }

func (cmd outboxListCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	entries, err := a.Results.List(c.ctx, app.OutboxQuery{All: cmd.All})
	if err != nil {
		return err
	}
	return reportEntries(c, entries, nil)
}

type outboxFlushCmd struct{}

func (outboxFlushCmd) Help() string {
	return paragraphs("It exits 1 if any result is still queued or held.", examples("outbox flush"))
}

func (outboxFlushCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	flushed, err := a.Results.Flush(c.ctx)
	if err != nil {
		return err
	}
	if flushed.Resent > 0 {
		note("%s", flushed)
	}
	var failure error
	if flushed.Pending > 0 {
		failure = fail.New(miniwatch.Incomplete,
			"%s not delivered, but safe in the outbox; flush again later, or run the daemon",
			text.Count(flushed.Pending, "result"))
	}
	return reportEntries(c, flushed.Entries(c.ctx), failure)
}

type idsArg struct {
	IDs []int64 `arg:"" name:"id" help:"Entries, as outbox list numbers them."`
}

func (arg idsArg) distinct() []int64 { return slices.Compact(slices.Sorted(slices.Values(arg.IDs))) }

type outboxRetryCmd struct{ idsArg }

func (outboxRetryCmd) Help() string {
	return paragraphs("The daemon or the next flush sends them.", examples("outbox retry 12 13"))
}

func (cmd outboxRetryCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	requeued, err := a.Results.Requeue(c.ctx, cmd.distinct())
	if err != nil {
		return err
	}
	return reportEntries(c, requeued.All(), nil)
}

type outboxDropCmd struct{ idsArg }

func (outboxDropCmd) Help() string { return examples("outbox drop 12") }

func (cmd outboxDropCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	dropped, err := a.Results.Drop(c.ctx, cmd.distinct())
	if err != nil {
		return err
	}
	return reportEntries(c, dropped.All(), nil)
}
