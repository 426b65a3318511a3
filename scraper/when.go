package scraper

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Ref names a puzzle by its Date or by its ID. The zero Ref is the newest mini.
type Ref struct {
	Date puzzle.Date
	ID   string
	// URL is the puzzle's page, if known. It saves a redirect.
	URL string
}

var (
	idPattern   = regexp.MustCompile(`^[\w-]{1,64}$`)
	typedID     = regexp.MustCompile(`^(?:[A-Za-z0-9]{16,64}|[A-Za-z]{4,}\d[A-Za-z0-9]*)$`)
	pagePattern = regexp.MustCompile(`^(?:/[\w.-]+)*?(/crosswords/([\w-]{1,64})(?:/[\w-]+)?)/?$`)
	datePart    = regexp.MustCompile(`^(?:(\d+)(?:st|nd|rd|th)?|([a-z]+))[\s,./-]*`)

	errNotDate = errors.New("not a date")
)

// ParseRef reads a puzzle's name as people type it: nothing or "newest",
// "today", "yesterday", a date, an id or a link. A date that could be read two
// ways is an error.
func (c *Client) ParseRef(s string) (Ref, error) {
	s = strings.TrimSpace(s)
	switch strings.ToLower(s) {
	case "", "newest":
		return Ref{}, nil
	case "today":
		return Ref{Date: c.Today()}, nil
	case "yesterday":
		return Ref{Date: c.Today().AddDays(-1)}, nil
	}
	date, err := parseDate(s)
	switch {
	case !errors.Is(err, errNotDate):
		return Ref{Date: date}, err
	case typedID.MatchString(s) && idPattern.MatchString(s):
		return Ref{ID: s}, nil
	case strings.Contains(s, "/crosswords/"):
		return c.parseLink(s)
	}
	return Ref{}, fmt.Errorf("%.60q names no puzzle; give today, yesterday, a date such as 2026-11-20, an id or a Crosshare link", s)
}

func (c *Client) parseLink(s string) (Ref, error) {
	if !strings.Contains(s, "://") {
		s = "https://" + s
	}
	if link, err := url.Parse(s); err == nil {
		host := strings.TrimPrefix(strings.ToLower(link.Host), "www.")
		if id, page := puzzleLink(link.Path); id != "" && (host == "crosshare.org" || host == c.base.Host) {
			return Ref{ID: id, URL: c.root + page}, nil
		}
	}
	return Ref{}, fmt.Errorf("%.100q is not a link to a Crosshare puzzle, such as %s/crosswords/ID", s, DefaultURL)
}

// puzzleLink returns the id of the puzzle that a path leads to, and the path of
// its page from the site's root. Both are "" for any other path.
func puzzleLink(path string) (id, page string) {
	match := pagePattern.FindStringSubmatch(path)
	if match == nil {
		return "", ""
	}
	return match[2], match[1]
}

// ParseMonth reads a month such as "2026-11", "11/2026" or "Nov 2026".
func ParseMonth(s string) (Month, error) {
	numbers, named := dateParts(s)
	if named != 0 {
		numbers = append(numbers, int(named))
	}
	slices.Sort(numbers)
	if len(numbers) != 2 || numbers[0] < 1 || numbers[0] > 12 || !isYear(numbers[1]) {
		return Month{}, fmt.Errorf("%.40q is not a month; write one as YYYY-MM, such as 2026-11", s)
	}
	return Month{numbers[1], time.Month(numbers[0])}, nil
}

func parseDate(s string) (puzzle.Date, error) {
	if day, err := time.Parse(time.DateOnly, s); err == nil && isYear(day.Year()) { // what programs send
		return puzzle.DateOf(day), nil
	}
	n, named := dateParts(s)
	if len(n) == 1 && named == 0 && len(s) == len("20261120") {
		n = []int{n[0] / 10000, n[0] / 100 % 100, n[0] % 100}
	}
	date := func(year, month, day int) puzzle.Date { return Month{year, time.Month(month)}.Day(day) }
	var readings []puzzle.Date
	switch {
	case named != 0 && len(n) == 2:
		readings = append(readings, date(max(n[0], n[1]), int(named), min(n[0], n[1])))
	case named != 0 || len(n) != 3:
		return puzzle.Date{}, errNotDate
	case isYear(n[0]):
		readings = append(readings, date(n[0], n[1], n[2]))
	default:
		readings = append(readings, date(n[2], n[0], n[1]), date(n[2], n[1], n[0]))
	}
	readings = slices.DeleteFunc(slices.Compact(readings), func(d puzzle.Date) bool { return !isYear(d.Year) || !d.Valid() })
	switch len(readings) {
	case 0:
		return puzzle.Date{}, fmt.Errorf("%.40q is not a real date with a four-digit year; write one as YYYY-MM-DD", s)
	case 2:
		return puzzle.Date{}, fmt.Errorf("%.40q is ambiguous: it could be %s or %s; write the one you mean", s, readings[0], readings[1])
	}
	return readings[0], nil
}

func isYear(n int) bool { return n >= 1000 && n <= 9999 }

// dateParts splits a typed date into its numbers and its month's name. It
// passes over a weekday, and returns nothing if there is any other word.
func dateParts(s string) (numbers []int, named time.Month) {
	for s = strings.ToLower(strings.TrimSpace(s)); s != ""; {
		match := datePart.FindStringSubmatch(s)
		if match == nil {
			return nil, 0
		}
		s = s[len(match[0]):]
		if n, err := strconv.Atoi(match[1]); err == nil {
			numbers = append(numbers, n)
		} else if month, ok := byName(match[2], time.January, time.December); ok && named == 0 {
			named = month
		} else if _, ok := byName(match[2], time.Sunday, time.Saturday); !ok {
			return nil, 0
		}
	}
	return numbers, named
}

func byName[T time.Month | time.Weekday](word string, first, last T) (T, bool) {
	for value := first; value <= last && len(word) >= 3; value++ {
		if strings.HasPrefix(strings.ToLower(fmt.Sprint(value)), word) {
			return value, true
		}
	}
	return 0, false
}
