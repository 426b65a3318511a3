package scraper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Entry is one day of a listing.
type Entry struct {
	Date   puzzle.Date `json:"date"`
	ID     string      `json:"id"`
	Title  string      `json:"title"`
	Author string      `json:"author"`
	// Width and Height are 0 if the entry was read from its card.
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`
	URL    string `json:"url"`
}

// Listing is a month of minis.
type Listing struct {
	Month Month
	URL   string
	// Entries is newest first. It is empty if the month has no minis, which
	// Crosshare says with a 404, or if NotModified is set.
	Entries []Entry
	// Cards is the month as the page's visible cards show it. Its URLs are paths.
	Cards []Entry
	// Drift is set if one route broke, or the two disagree.
	Drift *Error

	// FetchedAt is when the page was asked for, on the client's clock. ServedAt is
	// when it was made, on the site's clock, if the site said.
	FetchedAt time.Time
	ServedAt  time.Time

	// ETag and MaxAge are what the cache headers allow.
	ETag        string
	MaxAge      time.Duration
	NotModified bool
}

// Listing returns a month's minis. A month before April 2020 or after this year
// can have none, and is not asked for.
func (c *Client) Listing(ctx context.Context, month Month) (*Listing, error) {
	return c.Revalidate(ctx, month, "")
}

// Revalidate is [Client.Listing] for a caller who has the listing with that ETag.
func (c *Client) Revalidate(ctx context.Context, month Month, etag string) (*Listing, error) {
	if !month.Day(1).Valid() {
		return nil, fail.Usage("%s is not a month", month)
	}
	if !minis.CanBeListed(month.Day(1).Start(), c.Now()) {
		return c.emptyListing(month), nil
	}
	return c.fetchListing(ctx, month, etag)
}

func (c *Client) emptyListing(month Month) *Listing {
	return &Listing{Month: month, URL: c.BaseURL() + listingPath(month), FetchedAt: c.Now()}
}

func listingPath(month Month) string {
	return fmt.Sprintf("/dailyminis/%d/%d", month.Year, month.Month)
}

func (c *Client) fetchListing(ctx context.Context, month Month, etag string) (*Listing, error) {
	listing := c.emptyListing(month)
	resp, err := c.fetch(ctx, listingPath(month), etag)
	if errors.Is(err, NotFound) {
		listing.ServedAt = resp.servedAt()
		return listing, nil
	}
	if err != nil {
		return nil, err
	}
	listing.ServedAt = resp.servedAt()
	listing.ETag = cmp.Or(resp.header.Get("ETag"), etag)
	listing.MaxAge = resp.maxAge()
	listing.NotModified = etag != "" && resp.status == http.StatusNotModified
	if listing.NotModified {
		return listing, nil
	}

	page, err := ParseListing(resp.body, month)
	if err != nil {
		return nil, resp.fail(Markup, err)
	}
	if page.Drift != nil {
		listing.Drift = resp.fail(Markup, page.Drift)
	}
	listing.Cards = page.Cards
	root := c.BaseURL()
	for _, entry := range page.Entries {
		entry.URL = root + entry.URL
		listing.Entries = append(listing.Entries, entry)
	}
	return listing, nil
}

// Recent returns the listing whose first entry is the newest mini: this
// month's or else last month's, without the days after today.
func (c *Client) Recent(ctx context.Context) (*Listing, error) {
	today := c.Today()
	thisMonth := MonthOf(today)
	lastMonth := thisMonth.Add(-1)
	for _, month := range []Month{thisMonth, lastMonth} {
		listing, err := c.fetchListing(ctx, month, "")
		if err != nil {
			return nil, err
		}
		listing.dropAfter(today)
		if len(listing.Entries) > 0 {
			return listing, nil
		}
	}
	return nil, &Error{
		Kind:   NotFound,
		URL:    c.BaseURL() + listingPath(lastMonth),
		Status: http.StatusNotFound,
		Detail: minis.NoneRecent(thisMonth, lastMonth),
	}
}

func (l *Listing) dropAfter(last puzzle.Date) {
	listed := len(l.Entries)
	isLater := func(e Entry) bool { return e.Date.After(last) }
	l.Entries = slices.DeleteFunc(l.Entries, isLater)
	l.Cards = slices.DeleteFunc(l.Cards, isLater)
	if len(l.Entries) < listed {
		l.ETag = "" // it stands for the whole page
	}
}
