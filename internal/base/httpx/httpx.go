// Package httpx holds what the clients of the three services have in common.
package httpx

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// longestWait keeps one absurd Retry-After from shutting a service off for good.
const longestWait = 7 * 24 * time.Hour

// ParseRoot reads a service's address, and spells it one way, with no trailing slash.
func ParseRoot(s string) (*url.URL, error) {
	root, err := url.Parse(strings.TrimRight(strings.TrimSpace(s), "/"))
	if err != nil || !IsWeb(root) || !isBare(root) {
		// The address is not quoted back: it could hold a password.
		return nil, errors.New("expected the form https://host[/path], with no user, query or fragment")
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[root.Scheme]
	root.Host = strings.TrimSuffix(strings.ToLower(root.Host), defaultPort)
	return root, nil
}

// IsWeb reports whether link is an http or https address with a host.
func IsWeb(link *url.URL) bool {
	return (link.Scheme == "http" || link.Scheme == "https") && link.Hostname() != ""
}

func isBare(link *url.URL) bool {
	return link.User == nil && link.RawQuery == "" && link.Fragment == ""
}

// SameOrigin reports whether a and b have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host)
}

// RetryAt returns the time that a Retry-After header names, or the zero time.
func RetryAt(header http.Header, now time.Time) time.Time {
	wait := retryAfter(strings.TrimSpace(header.Get("Retry-After")), now)
	if wait <= 0 {
		return time.Time{}
	}
	return now.Add(min(wait, longestWait))
}

// retryAfter reads a number of seconds or a date, and gives 0 for anything else.
func retryAfter(value string, now time.Time) time.Duration {
	seconds, err := strconv.ParseUint(value, 10, 32)
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	return at.Sub(now)
}

// Cause strips the method and address that [http.Client] puts on an error.
func Cause(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// Transport is a function that is an [http.RoundTripper].
type Transport func(*http.Request) (*http.Response, error)

// RoundTrip calls t.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) { return t(req) }
