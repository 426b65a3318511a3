package canary

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// DefaultMaxAge lets two days pass with no mini.
const DefaultMaxAge = 48 * time.Hour

// maxWithheld is how many pack puzzles in a row a check looks past.
const maxWithheld = 7

// Check reads the site once, with three requests if all is well. The site is
// stale when more than maxAge has passed since the end of its newest mini's day.
func Check(ctx context.Context, client *scraper.Client, maxAge time.Duration) Verdict {
	c := &check{client: client, maxAge: maxAge}
	stages := []Stage{
		runStage(ctx, "listing", c.listing), runStage(ctx, "freshness", c.freshness),
		runStage(ctx, "puzzle", c.puzzle), runStage(ctx, "export", c.export),
	}
	// Either route to the puzzle makes the other's failure a degradation.
	page, export := &stages[2], &stages[3]
	if page.Status == Fail && export.Status == Pass {
		page.Status = Degraded
	}
	if export.Status == Fail && page.Status == Pass && export.Kind != scraper.Refused {
		export.Status = Degraded
	}
	return verdictOf(stages)
}

// check holds what each stage leaves for the next.
type check struct {
	client *scraper.Client
	maxAge time.Duration

	recent  *scraper.Listing
	entry   scraper.Entry
	exact   *puzzle.Puzzle
	pageErr error
}

func runStage(ctx context.Context, name string, step func(context.Context) (Status, string, error)) (stage Stage) {
	start := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			stage = Stage{Status: Fail, Kind: miniwatch.Internal, Detail: fmt.Sprint("miniwatch panicked: ", cause)}
		}
		stage.Name, stage.DurationMs = name, time.Since(start).Milliseconds()
	}()
	status, detail, err := step(ctx)
	if err == nil {
		return Stage{Status: status, Detail: detail}
	}
	stage = Stage{Status: status, Kind: miniwatch.Internal, Detail: text.Clip(err.Error(), 2500)}
	if failure, ok := errors.AsType[*scraper.Error](err); ok {
		stage.Kind, stage.URL, stage.HTTPStatus = failure.Kind, failure.URL, failure.Status
	}
	return stage
}

func (c *check) listing(ctx context.Context) (_ Status, _ string, err error) {
	if c.recent, err = c.client.Recent(ctx); err != nil {
		return Fail, "", err
	}
	if c.recent.Drift != nil {
		return Degraded, "", c.recent.Drift
	}
	return Pass, fmt.Sprintf("the JSON and the cards agree on %s in %s", text.Count(len(c.recent.Entries), "mini"), c.recent.Month), nil
}

func (c *check) freshness(context.Context) (Status, string, error) {
	if c.recent == nil {
		return Skipped, "needs the listing", nil
	}
	newest := c.recent.Entries[0].Date
	if age := c.client.Now().Sub(newest.End()); age > c.maxAge {
		return Fail, "", &scraper.Error{Kind: miniwatch.Stale, URL: c.recent.URL, Status: http.StatusOK,
			Detail: fmt.Sprintf("expected a new mini within %g hours, found none since that of %s, whose day ended %s ago", c.maxAge.Hours(), newest, text.Span(age))}
	}
	return Pass, "the newest mini is that of " + newest.String(), nil
}

func (c *check) puzzle(ctx context.Context) (Status, string, error) {
	if c.recent == nil {
		return Skipped, "needs the listing", nil
	}
	entries, lookedBack := c.recent.Entries, false
	for range maxWithheld + 1 {
		if len(entries) == 0 && !lookedBack {
			earlier, err := c.client.Listing(ctx, c.recent.Month.Add(-1))
			if err != nil {
				return Fail, "", err
			}
			entries, lookedBack = earlier.Entries, true
		}
		if len(entries) == 0 {
			break
		}
		c.entry, entries = entries[0], entries[1:]
		if c.exact, c.pageErr = c.client.Page(ctx, c.entry); !errors.Is(c.pageErr, scraper.Withheld) {
			break
		}
	}
	if c.pageErr != nil {
		return Fail, "", c.pageErr
	}
	return Pass, fmt.Sprintf("read %q of %s, %d×%d", text.Clip(c.exact.Title, 60), c.entry.Date, c.exact.Width, c.exact.Height), nil
}

func (c *check) export(ctx context.Context) (Status, string, error) {
	if c.exact == nil && !scraper.MayFallBack(c.pageErr) {
		return Skipped, "needs the puzzle", nil
	}
	exported, err := c.client.Export(ctx, c.entry)
	if c.exact == nil {
		if err != nil {
			return Fail, "", err
		}
		return Pass, "the .puz parses; there is no page to compare it with", nil
	}
	if err == nil {
		if difference := compare(c.exact, exported); difference != nil {
			err = &scraper.Error{Kind: scraper.Corrupt, URL: c.client.ExportURL(c.entry.ID), Status: http.StatusOK, Detail: difference.Error()}
		}
	}
	if err == nil {
		return Pass, "the .puz agrees with the page", nil
	}
	if loss := knownLoss(c.exact, err); loss != "" {
		return Pass, "as expected, the .puz cannot hold " + loss, nil
	}
	return Fail, "", err
}
