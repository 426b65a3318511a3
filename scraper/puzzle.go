package scraper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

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
	switch KindOf(exportErr) {
	case Corrupt, Withheld, Refused, "":
		return nil, fmt.Errorf("%w; the page had failed first: %s", exportErr, err.Error())
	case KindOf(err):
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
	p, err := parsePage(resp.body, entry.ID)
	if errors.Is(err, errPack) {
		return nil, resp.fail(Withheld, err)
	}
	if err != nil {
		return nil, resp.fail(Markup, err)
	}
	p.Date, p.URL = entry.Date, resp.url
	return p, nil
}

// exportCredit is what Crosshare adds to the notes of every export.
var exportCredit = regexp.MustCompile(`(?s)(?:^| - )(?:Created|Published by .*) on crosshare\.org$`)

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
	p, err := puzzle.Decode(resp.body)
	switch {
	case err != nil:
		return nil, resp.fail(Corrupt, err)
	case p.NoSolution != "":
		return nil, resp.fail(Corrupt, fmt.Errorf("expected a solution, found it %s", p.NoSolution))
	case entry.Width != 0 && (p.Width != entry.Width || p.Height != entry.Height):
		return nil, resp.fail(Corrupt, fmt.Errorf("expected the listed %d×%d grid, found %d×%d", entry.Width, entry.Height, p.Width, p.Height))
	}
	p.ID, p.Date, p.URL, p.Lossy = entry.ID, entry.Date, c.entryURL(entry), true
	p.Author, p.Notes = cmp.Or(entry.Author, p.Author), exportCredit.ReplaceAllString(p.Notes, "")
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

func (c *Client) pageURL(id string) string { return c.root + "/crosswords/" + id }

// entryURL uses the entry's link only if it is this puzzle's page on our site.
func (c *Client) entryURL(entry Entry) string {
	if id, page := c.puzzleLink(strings.TrimPrefix(entry.URL, c.root)); id == entry.ID {
		return page
	}
	return c.pageURL(entry.ID)
}
