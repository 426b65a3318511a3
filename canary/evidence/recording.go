// Package evidence keeps the responses of one check, so that its verdict can be
// explained and reproduced.
//
// A [Recorder] makes a [Recording]. A recording is written and read as HAR 1.2,
// and answers requests again with no network: it is both an
// [net/http.RoundTripper] and an [net/http.Handler]. A [Shape] says how the
// JSON of one check differs from that of another.
//
// A recording holds whole responses, and so a puzzle. It holds no request
// header, cookie or password.
package evidence

import (
	"net/http"
	"net/url"
	"slices"
	"time"
)

// maxHops ends a chain of redirects that goes round.
const maxHops = 20

// keptHeaders are the response headers that a recording keeps. Any other could
// hold a secret, or describes a transfer that is over.
var keptHeaders = []string{
	"Age", "Cache-Control", "Content-Disposition", "Content-Type", "Etag", "Last-Modified", "Location", "Retry-After",
}

// Recording is the responses of one check.
type Recording struct {
	// Watch names the check, such as "crosshare". It is empty in a browser's HAR file.
	Watch string
	// Site is the service's address, with no trailing slash.
	Site string
	// At is the time on the check's clock.
	At time.Time
	// Exchanges has each attempt, in order.
	Exchanges []Exchange
}

// Exchange is one GET request and what came of it.
type Exchange struct {
	URL       string
	StartedAt time.Time
	Duration  time.Duration

	// Status is 0 if there was no answer.
	Status int
	Header http.Header
	Body   []byte
	// Failure is set if the network failed, before the answer or in its body.
	Failure string
}

// Last returns the last attempt at an address, which is the one that counted.
func (r *Recording) Last(address string) (Exchange, bool) {
	if r == nil {
		return Exchange{}, false
	}
	for _, exchange := range slices.Backward(r.Exchanges) {
		if exchange.URL == address {
			return exchange, true
		}
	}
	return Exchange{}, false
}

// Follow returns the last attempt at an address, and then at each that it
// redirects to, as far as the recording goes.
func (r *Recording) Follow(address string) []Exchange {
	var chain []Exchange
	for len(chain) < maxHops {
		exchange, ok := r.Last(address)
		if !ok {
			break
		}
		chain = append(chain, exchange)
		address = exchange.Redirect()
	}
	return chain
}

// Redirect returns the whole address that the answer redirects to, or "".
func (e Exchange) Redirect() string {
	location := e.Header.Get("Location")
	if location == "" || e.Status/100 != 3 {
		return ""
	}
	from, err := url.Parse(e.URL)
	if err != nil {
		return ""
	}
	to, err := from.Parse(location)
	if err != nil {
		return ""
	}
	return addressOf(to)
}

// addressOf spells an address as a recording has it: with no password or fragment.
func addressOf(link *url.URL) string {
	bare := *link
	bare.User = nil
	bare.Fragment = ""
	return bare.String()
}

func keepHeaders(all http.Header) http.Header {
	kept := http.Header{}
	for _, name := range keptHeaders {
		if values := all[name]; len(values) > 0 {
			kept[name] = slices.Clone(values)
		}
	}
	return kept
}
