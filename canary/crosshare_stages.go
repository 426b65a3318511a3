package canary

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// maxWithheld is how many pack puzzles in a row a check looks past.
const maxWithheld = 7

// firstMonth is the start of the archive, which is known to have minis.
var firstMonth = scraper.MonthOf(puzzle.DateOf(minis.First))

// crosshareCheck holds what each stage leaves for the next.
type crosshareCheck struct {
	config Crosshare
	maxAge time.Duration
	visit  *visit
	// The clock is read once, so that a check across midnight replays the same.
	now                  time.Time
	today                puzzle.Date
	thisMonth, lastMonth scraper.Month

	ownMonths map[scraper.Month]ownMonth
	appMonths map[scraper.Month]*appMonth
	// minis are those up to today, the newest first. newestAt is the address of their listing.
	minis    []scraper.Entry
	newestAt string
	// chosen is the index in minis of the puzzle that is checked. Those before it are withheld.
	chosen int
	// page is nil if the chosen puzzle's page could not be read.
	page *puzzle.Puzzle
	// lastMonthIsGap is set if last month has no minis though the archive does.
	lastMonthIsGap bool
	// excused has the addresses whose error is no change in the site.
	excused []string
}

// ownMonth is what came of reading a month with our own parser.
type ownMonth struct {
	listing *scraper.Listing
	err     error
}

func newCrosshareCheck(config Crosshare, maxAge time.Duration) *crosshareCheck {
	now := config.Client.Now()
	today := puzzle.DateOf(now)
	recorder := evidence.NewRecorder(CrosshareWatch, config.Client.BaseURL(), now)
	return &crosshareCheck{
		config:    config,
		maxAge:    maxAge,
		visit:     &visit{client: config.Client.WithTransport(recorder.Wrap), recorder: recorder},
		now:       now,
		today:     today,
		thisMonth: scraper.MonthOf(today),
		lastMonth: scraper.MonthOf(today).Add(-1),
		ownMonths: map[scraper.Month]ownMonth{},
		appMonths: map[scraper.Month]*appMonth{},
	}
}

// readMonth asks for a month once, however often it is called.
func (c *crosshareCheck) readMonth(ctx context.Context, month scraper.Month) (*scraper.Listing, error) {
	if known, ok := c.ownMonths[month]; ok {
		return known.listing, known.err
	}
	if c.visit.halt != nil {
		return nil, c.visit.halt
	}
	listing, err := c.visit.client.Listing(ctx, month)
	c.visit.heed(err)
	c.ownMonths[month] = ownMonth{listing: listing, err: err}
	if err != nil {
		return nil, err
	}
	if c.config.Listed != nil && len(listing.Entries) > 0 {
		c.config.Listed(ctx, listing)
	}
	return listing, nil
}

// released returns the entries that are not dated after today.
func (c *crosshareCheck) released(entries []scraper.Entry) []scraper.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry scraper.Entry) bool { return entry.Date.After(c.today) })
}

func (c *crosshareCheck) listing(ctx context.Context) (string, error) {
	listing, err := c.recentListing(ctx)
	if errors.Is(err, miniwatch.Unreachable) {
		c.visit.halt = err // each further request would wait as long
	}
	if err != nil {
		c.borrowMinisFromApp(ctx)
		return "", err
	}
	c.minis = c.released(listing.Entries)
	c.newestAt = listing.URL
	return describeListing(listing)
}

// recentListing returns this month's listing, or last month's if this has no mini yet.
func (c *crosshareCheck) recentListing(ctx context.Context) (*scraper.Listing, error) {
	var address string
	for _, month := range []scraper.Month{c.thisMonth, c.lastMonth} {
		listing, err := c.readMonth(ctx, month)
		if err != nil {
			return nil, err
		}
		if len(c.released(listing.Entries)) > 0 {
			return listing, nil
		}
		address = listing.URL
	}
	return nil, notFound(address, minis.NoneRecent(c.thisMonth, c.lastMonth))
}

func notFound(address, detail string) error {
	return &scraper.Error{Kind: miniwatch.NotFound, URL: address, Status: http.StatusNotFound, Detail: detail}
}

func describeListing(listing *scraper.Listing) (string, error) {
	if listing.Drift != nil {
		return "", Degrade(listing.Drift)
	}
	count := text.Count(len(listing.Entries), "mini")
	return fmt.Sprintf("the JSON and the cards agree on %s in %s", count, listing.Month), nil
}

func (c *crosshareCheck) freshness(context.Context) (string, error) {
	if len(c.minis) == 0 {
		return "", Skip("needs the listing")
	}
	newest := c.minis[0].Date
	if c.isStale() {
		detail := fmt.Sprintf("expected a new mini within %g hours, found none since that of %s, whose day ended %s",
			c.maxAge.Hours(), newest, text.Relative(newest.End(), c.now))
		return "", &scraper.Error{Kind: miniwatch.Stale, URL: c.newestAt, Status: http.StatusOK, Detail: detail}
	}
	if listing := c.ownMonths[c.thisMonth].listing; listing != nil && scraper.MonthOf(newest) != c.thisMonth {
		c.excused = append(c.excused, listing.URL) // a month is a 404 until it has a mini
	}
	return "the newest mini is that of " + newest.String(), nil
}

func (c *crosshareCheck) isStale() bool {
	return len(c.minis) > 0 && c.now.Sub(c.minis[0].Date.End()) > c.maxAge
}

// hasMini reports whether minis has that index, after adding last month's if it must.
func (c *crosshareCheck) hasMini(ctx context.Context, index int) bool {
	if len(c.minis) == 0 {
		return false
	}
	oldest := c.minis[len(c.minis)-1]
	if index >= len(c.minis) && scraper.MonthOf(oldest.Date) == c.thisMonth {
		if listing, err := c.readMonth(ctx, c.lastMonth); err == nil {
			c.minis = append(c.minis, listing.Entries...)
		}
	}
	return index < len(c.minis)
}

func (c *crosshareCheck) puzzle(ctx context.Context) (string, error) {
	if len(c.minis) == 0 || c.visit.halt != nil {
		return "", Skip("needs the listing")
	}
	err := c.readPage(ctx)
	for errors.Is(err, miniwatch.Withheld) && c.chosen < maxWithheld && c.hasMini(ctx, c.chosen+1) {
		c.chosen++
		err = c.readPage(ctx)
	}
	if errors.Is(err, miniwatch.Withheld) && c.visit.halt != nil {
		return "", c.visit.halt
	}
	if err != nil {
		return "", err
	}
	title := text.Clip(c.page.Title, 60)
	return fmt.Sprintf("read %q of %s, %d×%d", title, c.minis[c.chosen].Date, c.page.Width, c.page.Height), nil
}

func (c *crosshareCheck) readPage(ctx context.Context) error {
	entry := c.minis[c.chosen]
	entry.Date = puzzle.Date{} // so that the page gives its own, as a second witness
	page, err := c.visit.client.Page(ctx, entry)
	c.visit.heed(err)
	c.page = page
	return err
}

func (c *crosshareCheck) export(ctx context.Context) (string, error) {
	if len(c.minis) == 0 || c.visit.halt != nil {
		return "", Skip("needs the puzzle")
	}
	entry := c.minis[c.chosen]
	address := c.visit.client.ExportURL(entry.ID)
	exported, err := c.visit.client.Export(ctx, entry)
	c.visit.heed(err)
	if c.page == nil {
		return "the .puz parses; there is no page to compare it with", err
	}
	if err == nil {
		difference := compare(c.page, exported)
		if difference == nil {
			return "the .puz agrees with the page", nil
		}
		err = &scraper.Error{Kind: miniwatch.Corrupt, URL: address, Status: http.StatusOK, Detail: difference.Error()}
	}
	if loss := knownLoss(c.page, err); loss != "" {
		c.excused = append(c.excused, address)
		return "as expected, the .puz cannot hold " + loss, nil
	}
	return "", err
}

// past reads last month, which an app needs for its earlier puzzles.
func (c *crosshareCheck) past(ctx context.Context) (string, error) {
	_, hasAsked := c.ownMonths[c.lastMonth]
	switch {
	case c.lastMonth.Compare(firstMonth) < 0:
		return "", Skip("the archive begins with this month")
	case c.visit.halt != nil && !hasAsked:
		return "", Skip("the site is asked for nothing more")
	}
	listing, err := c.readMonth(ctx, c.lastMonth)
	if errors.Is(err, miniwatch.Refused) {
		return "", err
	}
	if err != nil {
		return "", Degrade(err)
	}
	if len(listing.Entries) == 0 {
		return c.explainEmptyMonth(ctx, listing)
	}
	return describeListing(listing)
}

// explainEmptyMonth tells a month that had no minis from an archive that is gone.
func (c *crosshareCheck) explainEmptyMonth(ctx context.Context, empty *scraper.Listing) (string, error) {
	if c.baselineHas(empty.URL) {
		detail := fmt.Sprintf("expected the minis that %s had at the last pass, found none", empty.Month)
		return "", Degrade(notFound(empty.URL, detail))
	}
	first, err := c.readMonth(ctx, firstMonth)
	if err != nil || len(first.Entries) == 0 {
		detail := fmt.Sprintf("expected minis in %s, found none; earlier months may have moved", empty.Month)
		return "", Degrade(notFound(empty.URL, detail))
	}
	c.lastMonthIsGap = true
	c.excused = append(c.excused, empty.URL)
	detail, err := describeListing(first)
	return fmt.Sprintf("%s has no minis, but %s", empty.Month, detail), err
}

// baselineHas reports whether the site served an address at the last pass.
func (c *crosshareCheck) baselineHas(address string) bool {
	baseline := c.config.Baseline
	if baseline == nil {
		return false
	}
	chain := baseline.Follow(baseline.Site + strings.TrimPrefix(address, c.visit.client.BaseURL()))
	return len(chain) > 0 && chain[len(chain)-1].Status == http.StatusOK
}
