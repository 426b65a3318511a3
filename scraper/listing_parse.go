package scraper

import (
	"fmt"
	"slices"

	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// ListingPage is what a month's page says. Each entry's URL is a path from the site's root.
type ListingPage struct {
	// Entries is newest first. It comes from the page's JSON, or else from its cards.
	Entries []Entry
	// Cards is what the page shows a person, newest first, whatever its JSON
	// says. It is empty if the cards could not be read.
	Cards []Entry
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
	switch {
	case jsonErr != nil && cardsErr != nil:
		return ListingPage{}, fail.New(Markup, "JSON: %w; cards: %w", jsonErr, cardsErr)
	case jsonErr != nil:
		return ListingPage{Entries: slices.Clone(cards), Cards: cards, Drift: fmt.Errorf("JSON: %w", jsonErr)}, nil
	case cardsErr != nil:
		return ListingPage{Entries: entries, Drift: fmt.Errorf("cards: %w", cardsErr)}, nil
	}
	drift := disagreement(entries, cards)
	return ListingPage{Entries: merge(entries, cards), Cards: cards, Drift: drift}, nil
}

// disagreement returns the first way in which the JSON's entries and the cards differ.
func disagreement(entries, cards []Entry) error {
	if len(entries) != len(cards) {
		return fmt.Errorf("expected as many cards as JSON entries (%d), found %d", len(entries), len(cards))
	}
	for _, card := range cards {
		if !slices.ContainsFunc(entries, card.isSameMini) {
			return fmt.Errorf("expected the JSON to list %s on %s, as its card does, found that it does not",
				card.ID, card.Date)
		}
	}
	return nil
}

// merge gives the JSON's entries the cards' links, and adds the days that only
// the cards have, so that a listing is never shortened.
func merge(entries, cards []Entry) []Entry {
	for _, card := range cards {
		if i := slices.IndexFunc(entries, card.isSameMini); i >= 0 {
			entries[i].URL = card.URL
		} else if !slices.ContainsFunc(entries, card.sharesDateOrID) {
			entries = append(entries, card)
		}
	}
	slices.SortFunc(entries, newestFirst)
	return entries
}

func (e Entry) isSameMini(other Entry) bool { return e.Date == other.Date && e.ID == other.ID }

func (e Entry) sharesDateOrID(other Entry) bool { return e.Date == other.Date || e.ID == other.ID }

func newestFirst(a, b Entry) int { return b.Date.Day - a.Date.Day }

// ordered sorts one route's entries, and checks that they are days of month.
func ordered(entries []Entry, month Month) ([]Entry, error) {
	slices.SortFunc(entries, newestFirst)
	for i, entry := range entries {
		date := entry.Date
		if MonthOf(date) != month || !date.Valid() {
			return nil, fmt.Errorf("expected days of %s, found %d-%02d-%02d", month, date.Year, date.Month, date.Day)
		}
		if i > 0 && date == entries[i-1].Date {
			return nil, fmt.Errorf("expected one mini on %s, found more", date)
		}
	}
	return entries, nil
}
