// Package gate decides when a request may go to Crosshare. The scraper asks its
// gate before each request. Its own gate lives in memory; the archive gives it
// one that binds every process on a data directory.
package gate

import (
	"context"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
)

// Gate keeps the pace of requests, and the site's wish that we stay away.
type Gate interface {
	// Turn takes a place in the [Queue], and returns how long to wait for it.
	Turn(ctx context.Context, pace time.Duration) (time.Duration, error)
	// Current returns the hold that binds a client with that contact, or nil.
	Current(ctx context.Context, contact string, now time.Time) (*Hold, error)
	// Place records a hold.
	Place(ctx context.Context, hold Hold) error
	// Lift ends the holds that a request, sent then and served, has disproved.
	Lift(ctx context.Context, sent time.Time) error
}

// Hold is a failure that keeps later requests from being made.
type Hold struct {
	Since time.Time
	// Until is zero for a hold that only a served request can end.
	Until time.Time
	// Contact is set if the site refused only this contact address.
	Contact string

	Kind    miniwatch.Kind
	URL     string
	Status  int
	Detail  string
	RetryAt time.Time
}

// InForce reports whether the hold lasts at now.
func (h Hold) InForce(now time.Time) bool {
	return h.Until.IsZero() || clock.Within(now, h.Since, h.Until)
}

// Binds reports whether the hold applies to a client with that contact.
func (h Hold) Binds(contact string) bool {
	return h.Contact == "" || h.Contact == contact
}

// Transport carries a gate to the scraper's WithTransport, so that the scraper
// needs no public way to set one.
type Transport struct {
	http.RoundTripper
	Gate Gate
}

// Install returns the argument for WithTransport that makes a client obey g.
func Install(g Gate) func(next http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper {
		return Transport{RoundTripper: next, Gate: g}
	}
}
