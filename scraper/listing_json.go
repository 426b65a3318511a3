package scraper

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

func entriesFromJSON(doc document, month Month) ([]Entry, error) {
	props, err := doc.props()
	if err != nil {
		return nil, err
	}
	if err := checkMonth(props, month); err != nil {
		return nil, err
	}
	puzzles := member(props, "puzzles")
	if !puzzles.IsArray() {
		return nil, wrongProp(props, "puzzles", "an array")
	}
	var entries []Entry
	for item := range puzzles.Values() {
		entry, err := readEntry(item, month)
		if err != nil {
			return nil, fmt.Errorf("in puzzles[%d], %w", len(entries), err)
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("expected entries in %s.puzzles, found none", propsPath)
	}
	return ordered(entries, month)
}

// checkMonth checks that the props are those of month.
func checkMonth(props gjson.Result, month Month) error {
	year := member(props, "year")
	if pagedata.TypeOf(year) != pagedata.Integer {
		return wrongProp(props, "year", "an integer")
	}
	fromZero := member(props, "month")
	if pagedata.TypeOf(fromZero) != pagedata.Integer {
		return wrongProp(props, "month", "an integer")
	}
	found := Month{Year: int(year.Int()), Month: time.Month(fromZero.Int() + 1)}
	if found != month {
		return fmt.Errorf("expected the listing of %s, found that of %s", month, found)
	}
	return nil
}

func wrongProp(props gjson.Result, key, expected string) error {
	found := pagedata.Describe(member(props, key))
	return fmt.Errorf("expected %s at %s.%s, found %s", expected, propsPath, key, found)
}

// readEntry reads [day, puzzle, profile], and passes over later items.
func readEntry(item gjson.Result, month Month) (Entry, error) {
	if !item.IsArray() {
		return Entry{}, fmt.Errorf("expected [day, puzzle, …], found %s", pagedata.Describe(item))
	}
	var parts [3]gjson.Result
	copy(parts[:], item.Array())
	day := parts[0]
	if pagedata.TypeOf(day) != pagedata.Integer {
		return Entry{}, fmt.Errorf("expected an integer day, found %s", pagedata.Describe(day))
	}
	listed := readSummary(parts[1])
	if key := listed.missing(); key != "" {
		return Entry{}, fmt.Errorf("expected a puzzle's %s, found none that we can use", key)
	}
	return Entry{
		Date:   month.Day(int(day.Int())),
		ID:     listed.ID,
		Title:  *listed.Title,
		Author: listed.author(profile{Name: member(parts[2], "n").Str}),
		Width:  listed.Size.Cols,
		Height: listed.Size.Rows,
		URL:    pagePath(listed.ID),
	}, nil
}

// readSummary leaves out each value that has the wrong type.
func readSummary(object gjson.Result) summary {
	var s summary
	for key, value := range object.All() {
		isString := value.Type == gjson.String
		switch {
		case strings.EqualFold(key.Str, "id"):
			s.ID = value.Str
		case strings.EqualFold(key.Str, "title") && isString:
			s.Title = new(value.Str)
		case strings.EqualFold(key.Str, "authorName") && isString:
			s.AuthorName = new(value.Str)
		case strings.EqualFold(key.Str, "guestConstructor"):
			s.Guest = value.Str
		case strings.EqualFold(key.Str, "size"):
			s.Size.Rows = int(member(value, "rows").Num)
			s.Size.Cols = int(member(value, "cols").Num)
		}
	}
	return s
}
