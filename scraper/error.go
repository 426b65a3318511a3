package scraper

import (
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// The kinds that a download can fail with, for [errors.Is].
const (
	Unreachable = miniwatch.Unreachable // network, timeout, 429 or 5xx
	Refused     = miniwatch.Refused     // 403
	NotFound    = miniwatch.NotFound
	Withheld    = miniwatch.Withheld // a pack puzzle
	Markup      = miniwatch.Markup   // fetched but not understood
	Corrupt     = miniwatch.Corrupt  // a bad .puz file
)

// Error is a failure to get something from Crosshare.
type Error struct {
	Kind miniwatch.Kind
	// URL is empty if no request was at fault. For [Withheld] it is the puzzle's page.
	URL string
	// Status is 0 if there was no answer.
	Status int
	// Detail says what was expected and what was found.
	Detail string
	// RetryAt is when the site said to come back, if it did.
	RetryAt time.Time
	Err     error
}

// Error returns the detail, and the request that was at fault.
func (e *Error) Error() string {
	switch {
	case e.URL == "":
		return e.Detail
	case e.Kind == Withheld:
		return fmt.Sprintf("%s: %s", e.Detail, e.URL)
	case e.Status != 0:
		return fmt.Sprintf("%s (GET %s: status %d)", e.Detail, e.URL, e.Status)
	default:
		return fmt.Sprintf("%s (GET %s)", e.Detail, e.URL)
	}
}

// Unwrap returns the kind, and the underlying error if there is one.
func (e *Error) Unwrap() []error { return fail.Wrapped(e.Kind, e.Err) }
