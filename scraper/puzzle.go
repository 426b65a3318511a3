package scraper

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// exportPath comes before the id in the address of a .puz export.
const exportPath = "/api/puz/"

// Puzzle returns an entry's puzzle: the exact one from its page or, if that
// fails, a Lossy one from the export. Only entry.ID is required.
func (c *Client) Puzzle(ctx context.Context, entry Entry) (*puzzle.Puzzle, error) {
	exact, pageErr := c.Page(ctx, entry)
	if pageErr == nil {
		return exact, nil
	}
	if !mayFallBack(pageErr) || ctx.Err() != nil {
		return nil, pageErr
	}
	lossy, exportErr := c.Export(ctx, entry)
	if exportErr != nil {
		return nil, bothFailed(pageErr, exportErr)
	}
	return lossy, nil
}

// mayFallBack reports whether the export may be tried after the page failed
// with err. It may not if the site said no, or said to slow down.
func mayFallBack(err error) bool {
	failure, fromSite := errors.AsType[*Error](err)
	if !fromSite {
		return false
	}
	saidNo := failure.Kind == Refused || failure.Kind == Withheld
	saidSlowDown := failure.Status == http.StatusTooManyRequests || !failure.RetryAt.IsZero()
	return !saidNo && !saidSlowDown
}

// bothFailed wraps the failure that says more, and mentions the other.
func bothFailed(pageErr, exportErr error) error {
	switch miniwatch.KindOf(exportErr) {
	case miniwatch.KindOf(pageErr):
		return pageErr
	case Unreachable, NotFound, Markup:
		return fmt.Errorf("%w; the export failed too: %s", pageErr, exportErr.Error())
	default:
		return fmt.Errorf("%w; the page had failed first: %s", exportErr, pageErr.Error())
	}
}

// Page returns an entry's puzzle by the first route only. Its Date is the
// entry's, or else the one that the page gives.
func (c *Client) Page(ctx context.Context, entry Entry) (*puzzle.Puzzle, error) {
	if err := checkID(entry.ID); err != nil {
		return nil, err
	}
	resp, err := c.fetch(ctx, c.entryPath(entry), "")
	if err != nil {
		return nil, err
	}
	p, err := ParsePuzzlePage(resp.body, entry.ID)
	if err != nil {
		return nil, resp.fail(miniwatch.KindOf(err), err)
	}
	p.URL = resp.url
	if !entry.Date.IsZero() {
		p.Date = entry.Date
	}
	return p, nil
}

// Export returns an entry's puzzle by the second route only. The export loses
// shading, alternates and some circles, and leaves Markdown in clues as typed.
// One that damages the grid is refused as [Corrupt].
func (c *Client) Export(ctx context.Context, entry Entry) (*puzzle.Puzzle, error) {
	if err := checkID(entry.ID); err != nil {
		return nil, err
	}
	link := c.BaseURL() + c.entryPath(entry)
	resp, err := c.fetch(ctx, exportPath+entry.ID, "")
	if errors.Is(err, Withheld) {
		return nil, &Error{Kind: Withheld, URL: link, Status: http.StatusForbidden, Detail: withheldDetail}
	}
	if err != nil {
		return nil, err
	}
	p, err := ParseExport(resp.body, entry)
	if err != nil {
		return nil, resp.fail(Corrupt, err)
	}
	p.URL = link
	return p, nil
}

// ExportURL returns the address of a puzzle's .puz export.
func (c *Client) ExportURL(id string) string { return c.BaseURL() + exportPath + id }

func checkID(id string) error {
	if !idPattern.MatchString(id) {
		return fail.Usage("%.70q is not a puzzle id", id)
	}
	return nil
}

func pagePath(id string) string { return "/crosswords/" + id }

// entryPath uses the entry's link, which saves a redirect, only if it is this
// puzzle's page on our site.
func (c *Client) entryPath(entry Entry) string {
	id, page := puzzleLink(strings.TrimPrefix(entry.URL, c.BaseURL()))
	if id != entry.ID {
		return pagePath(entry.ID)
	}
	return page
}
