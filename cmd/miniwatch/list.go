package main

import (
	"fmt"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

type listCmd struct {
	Month words `arg:"" optional:"" help:"YYYY-MM. The default is this month."`
	offlineFlag
}

func (listCmd) Help() string { return examples("list", "list 2026-11 --offline") }

func (cmd listCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	listing, err := a.Puzzles.Listing(c.ctx, cmd.Month.String(), cmd.mode())
	if err != nil {
		return err
	}
	c.noteStale(listing.Freshness)
	return report(c, listing, func(p printer) {
		if len(listing.Entries) == 0 {
			p.line("Crosshare lists no minis in %s.", listing.Month)
			return
		}
		p.row("DATE", "ID", "SIZE", "SAVED", "AUTHOR", "TITLE")
		for _, e := range listing.Entries {
			size, saved := "?", ""
			if e.Width != 0 {
				size = fmt.Sprint(e.Width, "×", e.Height)
			}
			if e.Saved {
				saved = "yes"
			}
			p.row(e.Date.String(), e.ID, size, saved, text.Clip(e.Author, 24), text.Clip(e.Title, 50))
		}
	})
}
