package scraper

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// ListingPage is what a month's page says. Each entry's URL is a path from the site's root.
type ListingPage struct {
	// Entries is newest first. It comes from the page's JSON, or else from its cards.
	Entries []Entry
	// Drift is set if one of the two could not be read, or they disagree.
	Drift error
}

// ParseListing reads a month's page. Its errors match [Markup].
func ParseListing(page []byte, month Month) (ListingPage, error) {
	doc, err := parseHTML(page)
	if err != nil {
		return ListingPage{}, fail.Mark(Markup, err)
	}
	entries, jsonErr := entriesFromJSON(doc, month)
	cards, cardsErr := entriesFromCards(doc, month)
	if cardsErr == nil && !bytes.Contains(page, []byte("</html>")) {
		cardsErr = errors.New("expected a whole page, found one with no </html>")
	}
	switch {
	case jsonErr != nil && cardsErr != nil:
		return ListingPage{}, fail.New(Markup, "JSON: %w; cards: %w", jsonErr, cardsErr)
	case jsonErr != nil:
		return ListingPage{Entries: cards, Drift: fmt.Errorf("JSON: %w", jsonErr)}, nil
	case cardsErr != nil:
		return ListingPage{Entries: entries, Drift: fmt.Errorf("cards: %w", cardsErr)}, nil
	}
	entries, drift := reconcile(entries, cards)
	return ListingPage{Entries: entries, Drift: drift}, nil
}

// reconcile gives the JSON's entries the cards' links, and adds the days that
// only the cards have, so that a listing is never shortened.
func reconcile(entries, cards []Entry) ([]Entry, error) {
	var drift error
	if len(entries) != len(cards) {
		drift = fmt.Errorf("expected as many cards as JSON entries (%d), found %d", len(entries), len(cards))
	}
	for _, card := range cards {
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Date == card.Date })
		if i >= 0 && entries[i].ID == card.ID {
			entries[i].URL = card.URL
			continue
		}
		drift = cmp.Or(drift, fmt.Errorf("expected the JSON to list %s on %s, as its card does, found that it does not", card.ID, card.Date))
		if i < 0 && !slices.ContainsFunc(entries, func(e Entry) bool { return e.ID == card.ID }) {
			entries = append(entries, card)
		}
	}
	slices.SortFunc(entries, newestFirst)
	return entries, drift
}

func newestFirst(a, b Entry) int { return b.Date.Day - a.Date.Day }

// ordered sorts one route's entries, and checks that they are days of month.
func ordered(entries []Entry, month Month) ([]Entry, error) {
	slices.SortFunc(entries, newestFirst)
	for i, entry := range entries {
		if MonthOf(entry.Date) != month || !entry.Date.Valid() {
			return nil, fmt.Errorf("expected days of %s, found %d-%02d-%02d", month, entry.Date.Year, entry.Date.Month, entry.Date.Day)
		}
		if i > 0 && entry.Date == entries[i-1].Date {
			return nil, fmt.Errorf("expected one mini on %s, found more", entry.Date)
		}
	}
	return entries, nil
}

type listingProps struct {
	Year    *int              `json:"year"`
	Month   *int              `json:"month"` // from 0
	Puzzles []json.RawMessage `json:"puzzles"`
}

func entriesFromJSON(doc document, month Month) ([]Entry, error) {
	props, err := pageProps[listingProps](doc)
	if err != nil {
		return nil, err
	}
	if props.Year == nil || props.Month == nil || len(props.Puzzles) == 0 {
		return nil, fmt.Errorf("expected year, month and puzzles in props.pageProps, found %s", describeProps(doc))
	}
	if found := (Month{*props.Year, time.Month(*props.Month + 1)}); found != month {
		return nil, fmt.Errorf("expected the listing of %s, found that of %s", month, found)
	}
	entries := make([]Entry, len(props.Puzzles))
	for i, item := range props.Puzzles {
		var (
			day     int
			summary summary
			profile profile
		)
		err := json.Unmarshal(item, &[...]any{&day, &summary, &profile}) // later items are passed over
		if err != nil || day == 0 || !summary.complete() {
			return nil, fmt.Errorf("expected puzzles[%d] to be [day, {id, title, authorName, size}, page, …], found %s", i, excerpt(item))
		}
		entries[i] = Entry{
			Date: month.Day(day), ID: summary.ID, Title: *summary.Title, Author: summary.author(profile),
			Width: summary.Size.Cols, Height: summary.Size.Rows, URL: pagePath(summary.ID),
		}
	}
	return ordered(entries, month)
}

const (
	cardAttribute = "data-showing-blog"
	cardSelector  = "div[" + cardAttribute + "]"
)

var (
	cardLink    = goquery.Single(`a[href*="/crosswords/"]`)
	cardHeading = goquery.Single("h3")
	cardTitle   = goquery.Single("h4")
	cardByline  = goquery.Single("p")
	headingDate = regexp.MustCompile(`\d{1,2}/\d{1,2}/\d{4}`)
)

func entriesFromCards(doc document, month Month) ([]Entry, error) {
	var entries []Entry
	cards := doc.Find(cardSelector)
	if cards.Length() > month.Last().Day {
		return nil, fmt.Errorf("expected at most a card a day, found %d", cards.Length())
	}
	for i, card := range cards.EachIter() {
		id, url := puzzleLink(card.FindMatcher(cardLink).AttrOr("href", ""))
		day, err := time.Parse("1/2/2006", headingDate.FindString(card.FindMatcher(cardHeading).Text()))
		title := card.FindMatcher(cardTitle)
		_, byline, hasByline := strings.Cut(card.FindMatcher(cardByline).Text(), "By ")
		if id == "" || err != nil || title.Length() == 0 || !hasByline {
			return nil, fmt.Errorf(`expected card %d to have a /crosswords/ link, an h3 with M/D/YYYY, an h4 and a p with "By", found %s`, i+1, doc.around(id))
		}
		author, _, _ := strings.Cut(byline, " · Published by")
		entries = append(entries, Entry{Date: puzzle.DateOf(day), ID: id, URL: url, Title: title.Text(), Author: strings.TrimSpace(author)})
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("expected %s, found %s", cardSelector, doc.around(""))
	}
	return ordered(entries, month)
}
