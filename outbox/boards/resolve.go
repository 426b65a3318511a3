package boards

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func awaitID(r Result) outbox.Outcome {
	detail := "waits until Crosshare's listing gives the id of the mini for " + r.PublishedOn.String()
	return outbox.Hold(outbox.ThisEntry, ReasonAwaitingID, detail, 6*time.Hour)
}

// Resolve gives an id to each result that has only a date, if the registry now
// knows it, and returns the dates that are still unknown, in order. It uses no
// network. A flush begins with it.
func (c *Client) Resolve(ctx context.Context) ([]puzzle.Date, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	unknown := map[puzzle.Date]bool{}
	waiting := outbox.Filter{States: outbox.SelectPending, KeyPrefix: dateKeyPrefix}
	for entry, err := range c.queue.Entries(ctx, waiting) {
		if err != nil {
			return nil, err
		}
		if !entry.Readable {
			continue
		}
		result := c.withListedID(ctx, entry.Payload)
		if result.SourcePuzzleID == "" {
			unknown[result.PublishedOn] = true
			continue
		}
		if err := c.amend(ctx, entry, result); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Keys(unknown), puzzle.Date.Compare), nil
}

// withListedID returns r with the id that the registry has for its date, or with none.
func (c *Client) withListedID(ctx context.Context, r Result) Result {
	r.SourcePuzzleID = ""
	if r.IDFromDate {
		r.PuzzleTitle = "" // it is that of the withdrawn puzzle
	}
	listed, err := c.admit(ctx, r)
	if err != nil {
		return r // a broken registry must not stop the other results
	}
	return listed
}

// amend rewrites an entry, unless another process has delivered, replaced or dropped it meanwhile.
func (c *Client) amend(ctx context.Context, entry outbox.Entry[Result], result Result) error {
	err := c.queue.Amend(ctx, entry.ID, messageOf(entry.Group, result))
	if errors.Is(err, outbox.ErrFinal) || errors.Is(err, outbox.ErrNoEntry) {
		return nil
	}
	return err
}
