package scraper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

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
	// Entries is newest first. It is empty only if the page was a 404, which is
	// how Crosshare says that the month has no minis, or if NotModified is set.
	Entries []Entry
	// Drift is set if one route broke, or the two disagree.
	Drift *Error

	// ETag and MaxAge are what the cache headers allow.
	ETag        string
	MaxAge      time.Duration
	NotModified bool
}

// Listing returns a month's minis.
func (c *Client) Listing(ctx context.Context, month Month) (*Listing, error) {
	return c.Revalidate(ctx, month, "")
}

// Revalidate is [Client.Listing] for a caller who has the listing with that ETag.
func (c *Client) Revalidate(ctx context.Context, month Month, etag string) (*Listing, error) {
	listing := &Listing{Month: month, URL: c.listingURL(month)}
	resp, err := c.fetch(ctx, listing.URL, etag)
	if errors.Is(err, NotFound) {
		return listing, nil
	}
	if err != nil {
		return nil, err
	}
	listing.ETag, listing.MaxAge = cmp.Or(resp.header.Get("ETag"), etag), maxAge(resp.header)
	if listing.NotModified = etag != "" && resp.status == http.StatusNotModified; listing.NotModified {
		return listing, nil
	}
	page, err := ParseListing(resp.body, month)
	if err != nil {
		return nil, resp.fail(Markup, err)
	}
	if page.Drift != nil {
		listing.Drift = resp.fail(Markup, page.Drift)
	}
	for _, entry := range page.Entries {
		entry.URL = c.root + entry.URL
		listing.Entries = append(listing.Entries, entry)
	}
	return listing, nil
}

func (c *Client) listingURL(month Month) string {
	return fmt.Sprintf("%s/dailyminis/%d/%d", c.root, month.Year, month.Month)
}

// Recent returns the listing whose first entry is the newest mini: this
// month's or else last month's, without the days after today.
func (c *Client) Recent(ctx context.Context) (*Listing, error) {
	today := c.Today()
	for _, month := range []Month{MonthOf(today), MonthOf(today).Add(-1)} {
		listing, err := c.Listing(ctx, month)
		if err != nil {
			return nil, err
		}
		listing.Entries = slices.DeleteFunc(listing.Entries, func(e Entry) bool { return e.Date.After(today) })
		if len(listing.Entries) > 0 {
			return listing, nil
		}
	}
	return nil, c.NoRecentMini()
}

// NoRecentMini returns the [NotFound] error for two months in a row with no minis.
func (c *Client) NoRecentMini() error {
	month := MonthOf(c.Today())
	return &Error{Kind: NotFound, URL: c.listingURL(month.Add(-1)), Status: http.StatusNotFound,
		Detail: fmt.Sprintf("expected minis in %s or %s, found none; the listing route may have moved", month, month.Add(-1))}
}

func maxAge(header http.Header) time.Duration {
	var seconds int64
	for directive := range strings.SplitSeq(strings.ToLower(header.Get("Cache-Control")), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-cache", "no-store":
			return 0
		case "max-age":
			seconds, _ = strconv.ParseInt(value, 10, 32)
		}
	}
	age, _ := strconv.ParseUint(header.Get("Age"), 10, 32)
	return time.Duration(max(seconds-int64(age), 0)) * time.Second
}
