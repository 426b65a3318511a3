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
			if m.Listed == nil {
				p.row(m.Month.String(), "unknown", "0", "never")
				continue
			}
			p.row(m.Month.String(), strconv.Itoa(*m.Listed), strconv.Itoa(m.Saved), text.Relative(m.FetchedAt, a.Now()))
		}
	})
}
