// Package minis holds what the scraper and the archive both know of Crosshare's
// daily minis, and do not offer to their users.
package minis

import (
	"fmt"
	"regexp"
	"time"
)

// First is the start of Crosshare's first month of minis.
var First = time.Date(2020, time.April, 1, 0, 0, 0, 0, time.UTC)

// IDPattern matches a puzzle's id.
var IDPattern = regexp.MustCompile(`^[\w-]{1,64}$`)

// CanBeListed reports whether Crosshare can have a listing for the month that
// day is in. It lists scheduled minis up to the end of this year.
func CanBeListed(day, now time.Time) bool {
	return !day.Before(First) && day.Year() <= now.UTC().Year()
}

// Missing says why the UTC day that begins at start has no mini.
func Missing(start, now time.Time) string {
	date := start.Format(time.DateOnly)
	today := now.UTC().Format(time.DateOnly)
	switch {
	case start.After(now):
		return fmt.Sprintf("%s has not begun: it is %s in UTC", date, today)
	case start.Before(First):
		return fmt.Sprintf("%s is before Crosshare's daily minis, which began in %s", date, First.Format("2006-01"))
	case date == today:
		return "Crosshare has not listed the mini for today, " + date + ", yet; try later, or ask for the newest"
	default:
		return fmt.Sprintf("Crosshare lists no mini for %s; list the month to see its days", date)
	}
}

// NoneRecent says that this month and the last have no minis.
func NoneRecent(thisMonth, lastMonth fmt.Stringer) string {
	return fmt.Sprintf("expected minis in %s or %s, found none; the listing route may have moved", thisMonth, lastMonth)
}
