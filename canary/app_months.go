package canary

import (
	"context"
	"net/http"
	"slices"

	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// maxShift is how many days apart a listing and a page can date a mini through
// a shift. Dates that are further apart have had their day and month swapped.
const maxShift = 3

// appMonth is a month as the app reads it, beside what we know of it.
type appMonth struct {
	month scraper.Month
	path  string
	body  []byte
	// err is why the app has no listing.
	err   error
	shown contract.Listing
	// entries and cards are by our own parser, and empty if that failed.
	entries, cards []scraper.Entry
}

// readAsApp reads a month once, however often it is called.
func (c *crosshareCheck) readAsApp(ctx context.Context, month scraper.Month) *appMonth {
	if known, ok := c.appMonths[month]; ok {
		return known
	}
	app := c.config.Contract
	m := &appMonth{month: month, path: app.PastListingPath(month.Year, month.Month)}
	if month == c.thisMonth {
		m.path = app.ListingPath(month.Year, month.Month)
	}
	c.appMonths[month] = m

	if own, err := c.readMonth(ctx, month); err == nil {
		m.entries = own.Entries
		m.cards = own.Cards
	}
	m.body, m.err = c.fetchForApp(ctx, m.path)
	if m.err != nil {
		return m
	}
	if len(m.entries) == 0 {
		// The app's route may be a newer one than ours, with the page that we know.
		page, _ := scraper.ParseListing(m.body, month) // empty on an error
		m.entries = page.Entries
		m.cards = page.Cards
	}
	m.shown, m.err = app.ReadListing(m.body)
	return m
}

func (m *appMonth) isNotFound() bool { return hasStatus(m.err, http.StatusNotFound) }

// isEmpty reports whether the site told the app that the month has no minis.
func (m *appMonth) isEmpty() bool {
	if m.err != nil {
		return m.isNotFound()
	}
	return len(m.shown.Entries) == 0 && len(m.shown.Skipped) == 0
}

// shownOn returns the entry that the app takes for a day, or nil.
func (m *appMonth) shownOn(date puzzle.Date) *contract.Entry {
	return m.firstShown(func(entry contract.Entry) bool { return m.month.Day(entry.Day) == date })
}

// shownWithID returns the entry that the app has for a puzzle, or nil.
func (m *appMonth) shownWithID(id string) *contract.Entry {
	return m.firstShown(func(entry contract.Entry) bool { return entry.ID == id })
}

func (m *appMonth) firstShown(matches func(contract.Entry) bool) *contract.Entry {
	i := slices.IndexFunc(m.shown.Entries, matches)
	if i < 0 {
		return nil
	}
	return &m.shown.Entries[i]
}

// minis returns our own entries, or else the app's, the newest first.
func (m *appMonth) minis() []scraper.Entry {
	if len(m.entries) > 0 {
		return m.entries
	}
	var entries []scraper.Entry
	for _, shown := range m.shown.Entries {
		date := m.month.Day(shown.Day)
		if date.Valid() && minis.IDPattern.MatchString(shown.ID) {
			entries = append(entries, scraper.Entry{Date: date, ID: shown.ID})
		}
	}
	slices.SortStableFunc(entries, func(a, b scraper.Entry) int { return b.Date.Day - a.Date.Day })
	return entries
}

// borrowMinisFromApp lets the later stages go on where our own listing failed.
func (c *crosshareCheck) borrowMinisFromApp(ctx context.Context) {
	if c.config.Contract == nil || c.config.Command != nil {
		return
	}
	m := c.readAsApp(ctx, c.thisMonth)
	hasNoMiniYet := m.isEmpty() || len(m.minis()) > 0 && len(c.released(m.minis())) == 0
	if hasNoMiniYet {
		m = c.readAsApp(ctx, c.lastMonth)
	}
	c.minis = c.released(m.minis())
	c.newestAt = c.visit.client.BaseURL() + m.path
}

// truthOf returns a month's minis up to today, as well as we know them. The
// cards, which are what a person sees, count for more than the JSON.
func (c *crosshareCheck) truthOf(m *appMonth) []scraper.Entry {
	if c.pageRefutesCards() {
		return c.released(m.entries)
	}
	truth := slices.Clone(m.cards)
	for _, entry := range m.entries {
		overlaps := func(card scraper.Entry) bool { return card.Date == entry.Date || card.ID == entry.ID }
		if !slices.ContainsFunc(m.cards, overlaps) {
			truth = append(truth, entry)
		}
	}
	return c.released(truth)
}

// pageRefutesCards reports whether the puzzle's page sides with the JSON against the cards.
func (c *crosshareCheck) pageRefutesCards() bool {
	if c.page == nil || c.page.Date != c.minis[c.chosen].Date {
		return false
	}
	m := c.appMonths[scraper.MonthOf(c.page.Date)]
	return m != nil && slices.ContainsFunc(m.cards, func(card scraper.Entry) bool {
		return (card.ID == c.page.ID) != (card.Date == c.page.Date)
	})
}

// isShifted reports whether two dates differ, by no more than a shift.
func isShifted(a, b puzzle.Date) bool {
	return a != b && !a.After(b.AddDays(maxShift)) && !b.After(a.AddDays(maxShift))
}
