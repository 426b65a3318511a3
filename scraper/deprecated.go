package scraper

import (
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// NoMini returns the [NotFound] error for a day that has no mini.
func (c *Client) NoMini(date puzzle.Date) error {
	return &Error{Kind: NotFound, Detail: minis.Missing(date.Start(), c.Now())}
}
