package scraper

import (
	"cmp"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Month is a UTC calendar month. It encodes as "2026-11".
type Month struct {
	Year  int
	Month time.Month
}

// MonthOf returns the month that d is in.
func MonthOf(d puzzle.Date) Month { return Month{Year: d.Year, Month: d.Month} }

// Months returns the months from that of now back to Crosshare's first, April 2020.
func Months(now time.Time) []Month {
	first := MonthOf(puzzle.DateOf(minis.First))
	var months []Month
	for month := MonthOf(puzzle.DateOf(now)); month.Compare(first) >= 0; month = month.Add(-1) {
		months = append(months, month)
	}
	return months
}

// Day returns day n of m.
func (m Month) Day(n int) puzzle.Date { return puzzle.Date{Year: m.Year, Month: m.Month, Day: n} }

// Add returns the month n months after m.
func (m Month) Add(n int) Month {
	start := m.Day(1).Start().AddDate(0, n, 0)
	return MonthOf(puzzle.DateOf(start))
}

// Last returns the last day of m.
func (m Month) Last() puzzle.Date { return m.Add(1).Day(1).AddDays(-1) }

// Compare returns -1, 0 or 1 as m is before, the same as or after other.
func (m Month) Compare(other Month) int {
	return cmp.Or(cmp.Compare(m.Year, other.Year), cmp.Compare(m.Month, other.Month))
}

// String returns YYYY-MM.
func (m Month) String() string { return fmt.Sprintf("%04d-%02d", m.Year, m.Month) }

// MarshalText implements [encoding.TextMarshaler].
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Month) UnmarshalText(text []byte) error {
	month, err := ParseMonth(string(text))
	if err != nil {
		return err
	}
	*m = month
	return nil
}
