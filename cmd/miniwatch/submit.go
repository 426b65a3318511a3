package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

type submitCmd struct {
	When words `arg:"" optional:"" help:"The mini: today, yesterday, a date, an id, a link, or a puzzle file."`

	Time        string `placeholder:"1:31" help:"The solving time: 1:31, 91, 91s or 1m31s. A solved file has its own."`
	Completion  string `placeholder:"clean" help:"clean, checked, hinted, revealed or unsolved. So has a solved file."`
	CompletedAt string `placeholder:"TIME" help:"When it was finished, in RFC 3339. The default is now."`
	File        string `placeholder:"FILE|-" help:"Read Boards request bodies instead: one, an array or one a line."`
	QueueOnly   bool   `help:"Make no request."`
	playerFlag
}

func (submitCmd) Help() string {
	return paragraphs(
		"It exits 0 once the result is on disk, delivered or not. A file that get saved and a solving app filled "+
			"in gives the time from its timer, and the completion from its grid. Otherwise the default is clean.",
		examples(
			"submit today --time 1:31",
			"submit 2026-11-20-mini.puz",
			"submit yesterday --time 91 --completion hinted",
			"submit --file results.json"))
}

func (cmd submitCmd) Run(c *cli) error {
	describesASolve := len(cmd.When) > 0 || cmd.Time != "" || cmd.CompletedAt != ""
	if cmd.File != "" && describesASolve {
		return fail.Usage("--file holds whole results; leave out the mini, --time and --completed-at")
	}
	if cmd.File == "" && len(cmd.When) == 0 {
		return fail.Usage("say which mini was solved and how fast, such as: miniwatch submit today --time 1:31")
	}
	a, err := c.open()
	if err != nil {
		return err
	}
	if cmd.File != "" {
		return cmd.submitBodies(c, a)
	}
	return cmd.submitSolve(c, a)
}

func (cmd submitCmd) submitSolve(c *cli, a *app.App) error {
	entries, err := a.Results.SubmitSolve(c.ctx, cmd.Player, app.Solve{
		When:        cmd.When.String(),
		Time:        cmd.Time,
		Completion:  cmd.Completion,
		CompletedAt: cmd.CompletedAt,
		Offline:     cmd.QueueOnly,
	})
	if err != nil {
		return err
	}
	result := entries.Entries[0].Result
	if clock.Ahead(result.CompletedAt, a.Now()) {
		note("--completed-at is %s; if that is a mistake, submit again, and that result will count",
			text.Relative(result.CompletedAt, a.Now()))
	}
	if !cmd.QueueOnly && entries.Pending() > 0 {
		note("queued %s; trying to deliver", describeResult(result))
		entries = a.Results.Deliver(c.ctx, entries)
	}
	return reportEntries(c, entries.All(), nil)
}

func describeResult(result boards.Result) string {
	mini := strings.TrimSpace(result.PublishedOn.String() + " " + text.Clip(result.PuzzleTitle, 60))
	return describeSolve(result.ElapsedMs, result.CompletionType) + " for the mini of " + mini
}

func (cmd submitCmd) submitBodies(c *cli, a *app.App) error {
	batch, err := cmd.queueBodies(c, a)
	if err != nil {
		return err
	}
	if !cmd.QueueOnly && hasPending(batch.Entries(c.ctx)) {
		note("queued %s; trying to deliver", text.Count(batch.Len(), "result"))
		a.Results.DeliverDue(c.ctx)
	}
	// An interrupted submit still says what is on disk.
	return reportEntries(c, batch.Entries(context.WithoutCancel(c.ctx)), nil)
}

func (cmd submitCmd) queueBodies(c *cli, a *app.App) (app.Batch, error) {
	if cmd.File == "-" {
		return a.Results.SubmitFile(c.ctx, cmd.Player, interruptible(c.ctx, os.Stdin), cmd.QueueOnly)
	}
	file, err := os.Open(cmd.File)
	if err != nil {
		return app.Batch{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > boards.MaxFileSize {
		return app.Batch{}, fmt.Errorf("%s: %w", cmd.File, boards.ErrFileTooLarge)
	}
	batch, err := a.Results.SubmitFile(c.ctx, cmd.Player, interruptible(c.ctx, file), cmd.QueueOnly)
	if err != nil {
		return app.Batch{}, fmt.Errorf("%s: %w", cmd.File, err)
	}
	return batch, nil
}

func hasPending(entries app.EntrySeq) bool {
	for entry := range entries {
		if entry.State.Pending() {
			return true
		}
	}
	return false
}
