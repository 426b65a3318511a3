package scraper

import (
	"errors"
	"fmt"
	"time"
)

// Kind is a class of failure. An [*Error] matches its Kind with [errors.Is].
type Kind string

// The kinds of failure.
const (
	Unreachable Kind = "unreachable" // network, timeout, 429 or 5xx
	Refused     Kind = "refused"     // 403
	NotFound    Kind = "not_found"
	Withheld    Kind = "withheld" // a pack puzzle
	Markup      Kind = "markup"   // fetched but not understood
	Corrupt     Kind = "corrupt"  // a bad .puz file
)

func (k Kind) Error() string { return string(k) }

// Error is a failure to get something from Crosshare.
type Error struct {
	Kind   Kind
	URL    string // empty if no request was at fault
	Status int    // 0 if there was no answer
	// Detail says what was expected and what was found.
	Detail string
	// RetryAt is when the site said to come back, if it did.
	RetryAt time.Time
	Err     error
}

func (e *Error) Error() string {
	switch {
	case e.Status != 0:
		return fmt.Sprintf("%s (GET %s: status %d)", e.Detail, e.URL, e.Status)
	case e.URL != "":
		return fmt.Sprintf("%s (GET %s)", e.Detail, e.URL)
	}
	return e.Detail
}

// Is reports whether target is e's Kind.
func (e *Error) Is(target error) bool { return target == e.Kind }

func (e *Error) Unwrap() error { return e.Err }

// KindOf returns the kind of err, or "" if it is not a failure of Crosshare's.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return ""
}
