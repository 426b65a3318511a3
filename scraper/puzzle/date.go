package puzzle

import (
	"fmt"
	"time"
)

// Date is a UTC calendar day. The zero Date means that the day is not known.
// Dates compare with ==, and encode as "2026-11-20".
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

// DateOf returns the UTC day that t falls in.
func DateOf(t time.Time) Date {
	year, month, day := t.UTC().Date()
	return Date{Year: year, Month: month, Day: day}
}

// ParseDate reads a date written as YYYY-MM-DD.
func ParseDate(s string) (Date, error) {
	t, err := time.Parse(time.DateOnly, s)
	if err != nil {
		return Date{}, fmt.Errorf("%.40q is not a real date in the form YYYY-MM-DD", s)
	}
	return DateOf(t), nil
}

// IsZero reports whether the day is not known.
func (d Date) IsZero() bool { return d == Date{} }

// Valid reports whether d is a day of the calendar.
func (d Date) Valid() bool { return DateOf(d.Start()) == d }

// Start returns 00:00 UTC on d.
func (d Date) Start() time.Time { return time.Date(d.Year, d.Month, d.Day, 0, 0, 0, 0, time.UTC) }

// End returns the start of the next day.
func (d Date) End() time.Time { return d.AddDays(1).Start() }

// AddDays returns the date n days after d.
func (d Date) AddDays(n int) Date { return DateOf(d.Start().AddDate(0, 0, n)) }

// Monday returns the first day of d's Monday-to-Sunday week.
func (d Date) Monday() Date {
	daysSinceMonday := (int(d.Start().Weekday()) + 6) % 7
	return d.AddDays(-daysSinceMonday)
}

// Compare returns -1, 0 or 1 as d is before, on or after other.
func (d Date) Compare(other Date) int { return d.Start().Compare(other.Start()) }

// After reports whether d is later than other.
func (d Date) After(other Date) bool { return d.Compare(other) > 0 }

// String returns YYYY-MM-DD, or "" for the zero Date.
func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.Start().Format(time.DateOnly)
}

// MarshalText implements [encoding.TextMarshaler].
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Date) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*d = Date{}
		return nil
	}
	date, err := ParseDate(string(text))
	if err != nil {
		return err
	}
	*d = date
	return nil
}
