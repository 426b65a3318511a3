package main

import (
	"strconv"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

type monthsCmd struct{}

func (monthsCmd) Help() string { return examples("months") }

func (monthsCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	months, err := a.Puzzles.Months(c.ctx)
	if err != nil {
		return err
	}
	return report(c, months, func(p printer) {
		p.row("MONTH", "LISTED", "SAVED", "FETCHED")
		for _, m := range months.Months {
			listed, fetched := "unknown", "never"
			if m.Listed != nil {
				listed, fetched = strconv.Itoa(*m.Listed), text.Relative(m.FetchedAt, a.Now())
			}
			p.row(m.Month.String(), listed, strconv.Itoa(m.Saved), fetched)
		}
	})
}
