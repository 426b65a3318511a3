package contract

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

// maxEntries is far more than a month has.
const maxEntries = 1000

// Listing is what the app makes of a month's page.
type Listing struct {
	// Entries is in the page's order.
	Entries []Entry
	// Skipped says, for each entry that the app passes over, why it does.
	Skipped []string
}

// Entry is a mini as the app lists it.
type Entry struct {
	// Day counts from 1, but need not be a day of the month.
	Day int
	ID  string
	// Title and Author are nil, and Width and Height 0, unless the app shows and finds them.
	Title, Author *string
	Width, Height int
	// Lacks says, for each value that the app shows but does not find, why it does not.
	Lacks []string
}

// ReadListing reads a month's page as the app does. Its errors have the kind
// [miniwatch.AppBroken], and quote no value from the page.
func (c *Contract) ReadListing(page []byte) (Listing, error) {
	rules := c.orEmpty().rules.Listing
	items, err := rules.findEntries(page)
	if err != nil {
		return Listing{}, fail.Mark(miniwatch.AppBroken, err)
	}
	var listing Listing
	for item := range items.ValuesRaw() {
		if len(listing.Entries)+len(listing.Skipped) == maxEntries {
			return Listing{}, fail.New(miniwatch.AppBroken, "expected a month of entries, found over %d", maxEntries)
		}
		entry, err := rules.readEntry(entryNode(item))
		if err != nil {
			listing.Skipped = append(listing.Skipped, err.Error())
			continue
		}
		listing.Entries = append(listing.Entries, entry)
	}
	return listing, nil
}

func (l listingRules) findEntries(page []byte) (gjson.Result, error) {
	if len(l.Entries) == 0 {
		return gjson.Result{}, errors.New("the contract is empty")
	}
	if err := checkSize(page, l.MaxBytes); err != nil {
		return gjson.Result{}, err
	}
	data, err := l.Script.find(page)
	if err != nil {
		return gjson.Result{}, err
	}
	document, err := pagedata.Parse(data)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("expected JSON, found %w", err)
	}
	root := &node{json: document.Raw}
	for _, path := range l.Entries {
		if items := root.at(path); items.IsArray() {
			return items, nil
		}
	}
	return gjson.Result{}, notFound(root, "an array", l.Entries)
}

func checkSize(response []byte, maxBytes count) error {
	if maxBytes > 0 && len(response) > int(maxBytes) {
		return fmt.Errorf("expected at most %d bytes, found more", maxBytes)
	}
	return nil
}

func notFound(root *node, expected string, at paths) error {
	return fmt.Errorf("expected %s at %s, found %s", expected, at, root.describe(at[0]))
}

// find returns the content of the first script that matches. It is a search of
// text, as the app's is, so it knows nothing of comments or of quotes.
func (s *scriptRule) find(page []byte) ([]byte, error) {
	if s == nil {
		return page, nil
	}
	for {
		_, fromTag, _ := bytes.Cut(page, []byte("<script"))
		tag, afterTag, isTag := bytes.Cut(fromTag, []byte(">"))
		if !isTag {
			return nil, fmt.Errorf("expected a <script> tag with %s, found none", s)
		}
		if s.matches(tag) {
			content, _, isClosed := bytes.Cut(afterTag, []byte("</script>"))
			if !isClosed {
				return nil, errors.New("expected </script> after the JSON, found none")
			}
			return content, nil
		}
		page = afterTag
	}
}

func (s *scriptRule) matches(tag []byte) bool {
	for _, wanted := range s.Has {
		_, after, found := bytes.Cut(tag, []byte(wanted))
		if !found {
			return false
		}
		if s.InOrder {
			tag = after
		}
	}
	return true
}

func (s *scriptRule) String() string {
	if s.InOrder {
		return strings.Join(s.Has, " and then ")
	}
	return strings.Join(s.Has, " and ")
}

// readEntry returns an error if the app skips the entry.
func (l listingRules) readEntry(item *node) (Entry, error) {
	day, err := l.Day.read(item)
	if err != nil {
		return Entry{}, err
	}
	id, err := readString(item, l.ID.At)
	if err != nil {
		return Entry{}, err
	}
	details := detailReader{item: item}
	entry := Entry{
		Day:    day,
		ID:     id,
		Title:  details.text(l.Title),
		Author: details.text(l.Author),
		Width:  details.size(l.Width),
		Height: details.size(l.Height),
	}
	entry.Lacks = details.lacks
	return entry, details.fatal
}

// detailReader reads the values of an entry that an app may do without.
type detailReader struct {
	item  *node
	lacks []string
	fatal error // the first required value that is missing
}

func (d *detailReader) text(rule *textRule) *string {
	if rule == nil {
		return nil
	}
	value, err := readString(d.item, rule.At)
	if err != nil {
		d.lack(err, rule.Required)
		return nil
	}
	return &value
}

func (d *detailReader) size(rule *sizeRule) int {
	if rule == nil {
		return 0
	}
	for _, path := range rule.At {
		for _, form := range rule.As {
			if size, ok := readNumber(d.item.at(path), form); ok {
				return size
			}
		}
	}
	d.lack(notFound(d.item, rule.As.String(), rule.At), rule.Required)
	return 0
}

func (d *detailReader) lack(why error, isRequired bool) {
	d.lacks = append(d.lacks, why.Error())
	if isRequired && d.fatal == nil {
		d.fatal = why
	}
}

func readString(item *node, at paths) (string, error) {
	for _, path := range at {
		if value := item.at(path); value.Type == gjson.String {
			return value.Str, nil
		}
	}
	return "", notFound(item, "a string", at)
}

func (d dayRule) read(item *node) (int, error) {
	for _, path := range d.At {
		for _, form := range d.As {
			day, ok := readNumber(item.at(path), form)
			if ok && form == asDate {
				return day, nil
			}
			if ok {
				return day + 1 - int(*d.From), nil
			}
		}
	}
	return 0, notFound(item, d.As.String(), d.At)
}

// readNumber reads a whole number in one form. That of a date is its day.
func readNumber(value gjson.Result, form string) (int, bool) {
	switch form {
	case asInteger:
		return int(value.Int()), pagedata.TypeOf(value) == pagedata.Integer
	case asNumber:
		return int(value.Int()), value.Type == gjson.Number && value.Num == math.Trunc(value.Num)
	case asDigits:
		number, err := strconv.Atoi(value.Str)
		return number, err == nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "1/2/2006"} {
		if date, err := time.Parse(layout, value.Str); err == nil {
			return date.Day(), true
		}
	}
	return 0, false
}

var formNames = map[string]string{
	asInteger: "an integer",
	asNumber:  "a whole number",
	asDigits:  "a string of digits",
	asDate:    "a date",
}

func (f forms) String() string {
	var names []string
	for _, form := range f {
		names = append(names, formNames[form])
	}
	return strings.Join(names, " or ")
}
