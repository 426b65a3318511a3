package scraper

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const withheldDetail = "this puzzle is part of a pack, and Crosshare withholds it; open it on the site"

// Puzzle returns an entry's puzzle: the exact one from its page or, if that
// fails, a Lossy one from the export. Only entry.ID is required.
func (c *Client) Puzzle(ctx context.Context, entry Entry) (*puzzle.Puzzle, error) {
	p, err := c.Page(ctx, entry)
	if !MayFallBack(err) || ctx.Err() != nil {
		return p, err
	}
	p, exportErr := c.Export(ctx, entry)
	if exportErr == nil {
		return p, nil
	}
	switch miniwatch.KindOf(exportErr) {
	case Corrupt, Withheld, Refused, miniwatch.Failed, miniwatch.Storage:
		return nil, fmt.Errorf("%w; the page had failed first: %s", exportErr, err.Error())
	case miniwatch.KindOf(err):
		return nil, err
	}
	return nil, fmt.Errorf("%w; the export failed too: %s", err, exportErr.Error())
}

// MayFallBack reports whether the export may be tried after [Client.Page]
// returned err. It may not if the site said no, or said to slow down.
func MayFallBack(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind != Refused && failure.Kind != Withheld &&
		failure.Status != http.StatusTooManyRequests && failure.RetryAt.IsZero()
}

// Page returns an entry's puzzle by the first route only.
func (c *Client) Page(ctx context.Context, entry Entry) (*puzzle.Puzzle, error) {
	if err := checkID(entry.ID); err != nil {
		return nil, err
	}
	resp, err := c.fetch(ctx, c.entryURL(entry), "")
	if err != nil {
		return nil, err
	}
	p, err := ParsePuzzlePage(resp.body, entry.ID)
	if err != nil {
		return nil, resp.fail(miniwatch.KindOf(err), err)
	}
	p.Date, p.URL = entry.Date, resp.url
	return p, nil
}

// Export returns an entry's puzzle by the second route only. The export loses
// shading, alternates and some circles, and leaves Markdown in clues as typed.
// One that damages the grid is refused as [Corrupt].
func (c *Client) Export(ctx context.Context, entry Entry) (*puzzle.Puzzle, error) {
	if err := checkID(entry.ID); err != nil {
		return nil, err
	}
	resp, err := (&call{Client: c, isExport: true}).do(ctx, c.ExportURL(entry.ID), "")
	if err != nil {
		return nil, err
	}
	p, err := ParseExport(resp.body, entry)
	if err != nil {
		return nil, resp.fail(Corrupt, err)
	}
	p.URL = c.entryURL(entry)
	return p, nil
}

// ExportURL returns the address of a puzzle's .puz export.
func (c *Client) ExportURL(id string) string { return c.root + "/api/puz/" + id }

func checkID(id string) error {
	if !idPattern.MatchString(id) {
		return fmt.Errorf("%.70q is not a puzzle id", id)
	}
	return nil
}

func pagePath(id string) string { return "/crosswords/" + id }

// entryURL uses the entry's link only if it is this puzzle's page on our site.
func (c *Client) entryURL(entry Entry) string {
	if id, page := puzzleLink(strings.TrimPrefix(entry.URL, c.root)); id == entry.ID {
		return c.root + page
	}
	return c.root + pagePath(entry.ID)
}
