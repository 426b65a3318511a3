package scraper

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// datePart matches a number, such as "20th", or a word, and the separators after it.
var datePart = regexp.MustCompile(`^(?:(\d+)(?:st|nd|rd|th)?|([a-z]+))[\s,./-]*`)

// errNotDate is for text that does not even look like a date.
var errNotDate = errors.New("not a date")

// ParseMonth reads a month such as "2026-11", "11/2026" or "Nov 2026".
func ParseMonth(s string) (Month, error) {
	numbers, named := dateParts(s)
	if named != 0 {
		numbers = append(numbers, int(named))
	}
	if len(numbers) == 2 {
		month := Month{Year: slices.Max(numbers), Month: time.Month(slices.Min(numbers))}
		if isRealDate(month.Day(1)) {
			return month, nil
		}
	}
	return Month{}, fail.Usage("%.40q is not a month; write one as YYYY-MM, such as 2026-11", s)
}

func parseDate(s string) (puzzle.Date, error) {
	// Programs send this form, and it is much the quickest to read.
	if date, err := puzzle.ParseDate(s); err == nil && isRealDate(date) {
		return date, nil
	}
	readings := dateReadings(s)
	if len(readings) == 0 {
		return puzzle.Date{}, errNotDate
	}
	readings = slices.DeleteFunc(slices.Compact(readings), func(d puzzle.Date) bool { return !isRealDate(d) })
	switch len(readings) {
	case 0:
		return puzzle.Date{}, fail.Usage("%.40q is not a real date with a four-digit year; write one as YYYY-MM-DD", s)
	case 1:
		return readings[0], nil
	default:
		return puzzle.Date{}, fail.Usage("%.40q is ambiguous: it could be %s or %s; write the one you mean",
			s, readings[0], readings[1])
	}
}

// dateReadings returns each way that s could be meant, real date or not.
func dateReadings(s string) []puzzle.Date {
	numbers, named := dateParts(s)
	switch {
	case named != 0 && len(numbers) == 2:
		return []puzzle.Date{{Year: slices.Max(numbers), Month: named, Day: slices.Min(numbers)}}
	case named != 0:
		return nil
	case len(numbers) == 1 && len(s) == len("20261120"):
		packed := numbers[0]
		return []puzzle.Date{dateFrom(packed/10000, packed/100%100, packed%100)}
	case len(numbers) != 3:
		return nil
	case isYear(numbers[0]):
		return []puzzle.Date{dateFrom(numbers[0], numbers[1], numbers[2])}
	default:
		monthFirst := dateFrom(numbers[2], numbers[0], numbers[1])
		dayFirst := dateFrom(numbers[2], numbers[1], numbers[0])
		return []puzzle.Date{monthFirst, dayFirst}
	}
}

func dateFrom(year, month, day int) puzzle.Date {
	return puzzle.Date{Year: year, Month: time.Month(month), Day: day}
}

func isYear(n int) bool { return n >= 1000 && n <= 9999 }

func isRealDate(d puzzle.Date) bool { return isYear(d.Year) && d.Valid() }

// dateParts splits a typed date into its numbers and its month's name. It
// passes over a weekday, and returns nothing if there is any other word.
func dateParts(s string) (numbers []int, named time.Month) {
	rest := strings.ToLower(strings.TrimSpace(s))
	for rest != "" {
		match := datePart.FindStringSubmatch(rest)
		if match == nil {
			return nil, 0
		}
		rest = rest[len(match[0]):]

		number, err := strconv.Atoi(match[1])
		word := match[2]
		switch {
		case err == nil:
			numbers = append(numbers, number)
		case named == 0 && monthNamed(word) != 0:
			named = monthNamed(word)
		case !isWeekday(word):
			return nil, 0
		}
	}
	return numbers, named
}

// monthNamed returns 0 if word names no month.
func monthNamed(word string) time.Month {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return month
		}
	}
	return 0
}

func isWeekday(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return false
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}
