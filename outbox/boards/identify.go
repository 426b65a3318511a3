package boards

import (
	"cmp"
	"context"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// identify settles r's id, date and title with the registry.
func (c *Client) identify(ctx context.Context, r Result) (Result, error) {
	listedID, title, err := c.registry.MiniOn(ctx, r.PublishedOn)
	if err != nil {
		return Result{}, err
	}
	if r.SourcePuzzleID == "" {
		r.SourcePuzzleID = listedID
		r.IDFromDate = listedID != ""
	}
	if r.SourcePuzzleID == listedID {
		r.PuzzleTitle = cmp.Or(r.PuzzleTitle, title)
		return r, nil
	}

	listedOn, err := c.registry.DateOf(ctx, r.SourcePuzzleID)
	switch {
	case err != nil:
		return Result{}, err
	case !listedOn.IsZero():
		return c.redate(ctx, r, listedOn)
	case listedID != "":
		return r, c.checkOtherID(ctx, r, listedID)
	default:
		return r, nil // the registry knows neither the day nor the puzzle
	}
}

// redate gives r the day that the registry has its puzzle on.
func (c *Client) redate(ctx context.Context, r Result, listedOn puzzle.Date) (Result, error) {
	doubtful, err := c.registry.MayBeOutOfDate(ctx, listedOn)
	if err != nil {
		return Result{}, err
	}
	// The Crosscue app can store a date too early. Any other difference from an
	// expired listing may be a mini that has moved since.
	mendsEarlyDate := listedOn.After(r.PublishedOn) && r.completedInWeekOf(listedOn)
	if doubtful && r.PublishedOn.Valid() && !mendsEarlyDate {
		return r, nil
	}
	_, title, err := c.registry.MiniOn(ctx, listedOn)
	r.PublishedOn = listedOn
	r.PuzzleTitle = cmp.Or(r.PuzzleTitle, title)
	return r, err
}

// checkOtherID judges a result whose day has another id in the registry.
func (c *Client) checkOtherID(ctx context.Context, r Result, listedID string) error {
	doubtful, err := c.registry.MayBeOutOfDate(ctx, r.PublishedOn)
	if err != nil || doubtful {
		return err
	}
	return ineligible("sourcePuzzleId must be Crosshare's id, which for %s is %s, not %q; "+
		"if Crosshare has just corrected it, run `miniwatch get %[1]s --refresh` first",
		r.PublishedOn, listedID, r.SourcePuzzleID)
}

// isWithdrawn reports whether the registry knows that r's id is no longer that of its day.
func (c *Client) isWithdrawn(ctx context.Context, r Result) (bool, error) {
	listedID, _, err := c.registry.MiniOn(ctx, r.PublishedOn)
	if err != nil {
		return false, err
	}
	if listedID != "" {
		return listedID != r.SourcePuzzleID, nil
	}
	movedTo, err := c.registry.DateOf(ctx, r.SourcePuzzleID)
	if err != nil {
		return false, err
	}
	doubtful, err := c.registry.MayBeOutOfDate(ctx, r.PublishedOn)
	if err != nil {
		return false, err
	}
	return !movedTo.IsZero() || !doubtful, nil
}
