package main

import (
	"fmt"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

type listCmd struct {
	Month words `arg:"" optional:"" help:"YYYY-MM. The default is this month."`
	offlineFlag
	playerFlag
}

func (listCmd) Help() string { return examples("list", "list 2026-11 --offline") }

func (cmd listCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	month, err := a.Results.Month(c.ctx, cmd.Player, cmd.Month.String(), cmd.mode())
	if err != nil {
		return err
	}
	c.noteStale(month.Freshness)
	if month.SolvesError != nil {
		note("what is solved cannot be shown: %s", month.SolvesError.Message)
	}
	return report(c, month, func(p printer) { drawMonth(p, month) })
}

func drawMonth(p printer, month app.PlayerMonth) {
	if len(month.Entries) == 0 {
		p.line("Crosshare lists no minis in %s.", month.Month)
		return
	}
	p.row("DATE", "ID", "SIZE", "SAVED", "SOLVED", "AUTHOR", "TITLE")
	for _, day := range month.Entries {
		size := "?"
		if day.Width != 0 {
			size = fmt.Sprint(day.Width, "×", day.Height)
		}
		saved := ""
		if day.Saved {
			saved = "yes"
		}
		solved := ""
		if day.Solved != nil {
			solved = describeSolve(day.Solved.ElapsedMs, day.Solved.Completion)
		}
		p.row(day.Date.String(), day.ID, size, saved, solved, text.Clip(day.Author, 24), text.Clip(day.Title, 50))
	}
}
