package scraper

import (
	"cmp"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Month is a UTC calendar month. It encodes as "2026-11".
type Month struct {
	Year  int
	Month time.Month
}

// MonthOf returns the month that d is in.
func MonthOf(d puzzle.Date) Month { return Month{d.Year, d.Month} }

// Months returns the months from that of now back to Crosshare's first, April 2020.
func Months(now time.Time) []Month {
	var months []Month
	for m := MonthOf(puzzle.DateOf(now)); m.Compare(Month{2020, time.April}) >= 0; m = m.Add(-1) {
		months = append(months, m)
	}
	return months
}

// Day returns day n of m.
func (m Month) Day(n int) puzzle.Date { return puzzle.Date{Year: m.Year, Month: m.Month, Day: n} }

// Add returns the month n months after m.
func (m Month) Add(n int) Month { return MonthOf(puzzle.DateOf(m.Day(1).Start().AddDate(0, n, 0))) }

// Last returns the last day of m.
func (m Month) Last() puzzle.Date { return m.Add(1).Day(1).AddDays(-1) }

// Compare returns -1, 0 or 1 as m is before, the same as or after other.
func (m Month) Compare(other Month) int {
	return cmp.Or(cmp.Compare(m.Year, other.Year), cmp.Compare(m.Month, other.Month))
}

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", m.Year, m.Month) }

// MarshalText implements [encoding.TextMarshaler].
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Month) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMonth(string(text))
	return err
}
