package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

type submitCmd struct {
	When        words  `arg:"" optional:"" help:"The mini: today, yesterday, a date, an id, a link, or a file that get saved."`
	Time        string `placeholder:"1:31" help:"The solving time: 1:31, 91, 91s or 1m31s."`
	Completion  string `default:"clean" help:"clean, checked, hinted, revealed or unsolved."`
	CompletedAt string `placeholder:"TIME" help:"When it was finished, in RFC 3339. The default is now."`
	File        string `placeholder:"FILE|-" help:"Read Boards request bodies instead: one, an array or one a line."`
	QueueOnly   bool   `help:"Make no request."`
	playerFlag
}

func (submitCmd) Help() string {
	return "It exits 0 once the result is on disk, delivered or not.\n\n" +
		examples("submit today --time 1:31", "submit 2026-11-20-mini.puz --time 91 --completion hinted", "submit --file results.json")
}

func (cmd submitCmd) Run(c *cli) error {
	switch {
	case cmd.File != "" && (len(cmd.When) > 0 || cmd.Time != "" || cmd.CompletedAt != ""):
		return fail.Usage("--file holds whole results; leave out the mini, --time and --completed-at")
	case cmd.File == "" && (len(cmd.When) == 0 || cmd.Time == ""):
		return fail.Usage("say which mini was solved and how fast, such as: miniwatch submit today --time 1:31")
	}
	a, err := c.open()
	if err != nil {
		return err
	}
	entries, err := cmd.queue(c, a)
	if err != nil {
		return err
	}
	if !cmd.QueueOnly && entries.Pending() > 0 {
		note("queued %s; trying to deliver", describe(entries.Entries))
		entries = a.Results.Deliver(c.ctx, entries)
	}
	return reportEntries(c, entries, nil)
}

func describe(entries []app.Entry) string {
	if len(entries) != 1 {
		return text.Count(len(entries), "result")
	}
	result := entries[0].Result
	return strings.TrimSpace(fmt.Sprintf("%s for the mini of %s %s", text.Stopwatch(result.ElapsedMs), result.PublishedOn, text.Clip(result.PuzzleTitle, 60)))
}

func (cmd submitCmd) queue(c *cli, a *app.App) (app.Entries, error) {
	switch cmd.File {
	case "":
		return a.Results.SubmitSolve(c.ctx, cmd.Player, app.Solve{
			When: cmd.When.String(), Time: cmd.Time, Completion: cmd.Completion, CompletedAt: cmd.CompletedAt, Offline: cmd.QueueOnly,
		})
	case "-":
		return a.Results.SubmitBodies(c.ctx, cmd.Player, os.Stdin)
	}
	file, err := os.Open(cmd.File)
	if err != nil {
		return app.Entries{}, err
	}
	defer file.Close()
	entries, err := a.Results.SubmitBodies(c.ctx, cmd.Player, file)
	if err != nil {
		err = fmt.Errorf("%s: %w", cmd.File, err)
	}
	return entries, err
}
