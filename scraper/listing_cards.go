package scraper

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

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
	tree, err := outline(fromFirstCard(doc.source))
	if err != nil {
		return nil, err
	}
	cards := tree.Find(cardSelector)
	switch {
	case cards.Length() == 0:
		links := bytes.Count(doc.source, []byte("/crosswords/"))
		return nil, fmt.Errorf("expected %s, found none in a page with %d puzzle links", cardSelector, links)
	case cards.Length() > month.Last().Day:
		return nil, fmt.Errorf("expected at most a card a day, found %d", cards.Length())
	case bytes.LastIndex(doc.source, []byte("</html>")) < 0:
		return nil, errors.New("expected a whole page, found one with no </html>")
	}
	var entries []Entry
	for i, card := range cards.EachIter() {
		entry, err := readCard(card)
		if err != nil {
			return nil, fmt.Errorf("in card %d, %w", i+1, err)
		}
		entries = append(entries, entry)
	}
	return ordered(entries, month)
}

// fromFirstCard drops the part of a page that can hold no card.
func fromFirstCard(page []byte) []byte {
	before, _, found := bytes.Cut(page, []byte(cardAttribute))
	if !found {
		return nil
	}
	tagStart := bytes.LastIndexByte(before, '<')
	return page[max(tagStart, 0):]
}

func readCard(card *goquery.Selection) (Entry, error) {
	id, path := puzzleLink(card.FindMatcher(cardLink).AttrOr("href", ""))
	if id == "" {
		return Entry{}, errors.New("expected a link to /crosswords/ID, found none")
	}
	heading := card.FindMatcher(cardHeading).Text()
	day, err := time.Parse("1/2/2006", headingDate.FindString(heading))
	if err != nil {
		return Entry{}, fmt.Errorf("expected an h3 with M/D/YYYY, found %.60q", heading)
	}
	title := card.FindMatcher(cardTitle)
	if title.Length() == 0 {
		return Entry{}, errors.New("expected the title in an h4, found none")
	}
	_, byline, hasByline := strings.Cut(card.FindMatcher(cardByline).Text(), "By ")
	if !hasByline {
		return Entry{}, errors.New(`expected a p with "By", found none`)
	}
	author, _, _ := strings.Cut(byline, " · Published by")
	return Entry{
		Date:   puzzle.DateOf(day),
		ID:     id,
		Title:  title.Text(),
		Author: strings.TrimSpace(author),
		URL:    path,
	}, nil
}
