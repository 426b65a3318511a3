package scraper

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

const withheldDetail = "this puzzle is part of a pack, and Crosshare withholds it; open it on the site"

// response is a whole answer.
type response struct {
	url      string // after redirects
	isExport bool
	sent     time.Time
	status   int
	header   http.Header
	body     []byte
}

// judge returns what is wrong with an answer, or nil.
func (c *Client) judge(r *response) *Error {
	switch {
	case r.status == http.StatusOK && len(r.body) > MaxBody:
		return r.tooLarge()
	case r.status == http.StatusOK, r.status == http.StatusNotModified:
		return nil
	case r.isPackExport():
		return r.failure(Withheld, withheldDetail)
	case r.status == http.StatusForbidden:
		return r.failure(Refused, c.explainRefusal(r))
	case r.status == http.StatusNotFound, r.status == http.StatusGone:
		return r.failure(NotFound, "Crosshare has no such page; check the id or link")
	case r.isOutage():
		return r.outage(c.Now())
	default:
		return r.failure(Markup, "expected status 200, found "+r.excerpt())
	}
}

func (r *response) failure(kind miniwatch.Kind, detail string) *Error {
	return &Error{Kind: kind, URL: r.url, Status: r.status, Detail: detail}
}

// fail blames err on this answer.
func (r *response) fail(kind miniwatch.Kind, err error) *Error {
	failure := r.failure(kind, err.Error())
	failure.Err = err
	return failure
}

func (r *response) tooLarge() *Error {
	kind := Markup
	if r.isExport {
		kind = Corrupt
	}
	return r.failure(kind, fmt.Sprintf("expected at most %d MB, found more", MaxBody>>20))
}

func (r *response) isPackExport() bool {
	return r.status == http.StatusForbidden && r.isExport && bytes.Contains(r.body, []byte("pack puzzle"))
}

// isOwnRefusal tells Crosshare's own 403 from that of a proxy or a firewall.
func (r *response) isOwnRefusal() bool {
	return r.status == http.StatusForbidden && bytes.Contains(r.body, []byte("please stop"))
}

func (r *response) isOutage() bool {
	return r.status == http.StatusTooManyRequests ||
		r.status == http.StatusRequestTimeout ||
		r.status >= http.StatusInternalServerError
}

func (r *response) outage(now time.Time) *Error {
	retryAt := httpx.RetryAt(r.header, now)
	if retryAt.IsZero() {
		return r.failure(Unreachable, "expected status 200, found "+http.StatusText(r.status)+"; try again later")
	}
	failure := r.failure(Unreachable, "Crosshare asked us to wait until "+retryAt.Format(time.RFC3339))
	failure.RetryAt = retryAt
	return failure
}

var puzzleWords = regexp.MustCompile(`(?i)grid|clue|ACROSS&DOWN`)

// excerpt quotes the start of the body, unless that may hold a puzzle.
func (r *response) excerpt() string {
	start := r.body[:min(len(r.body), 500)]
	if r.status < http.StatusMultipleChoices || puzzleWords.Match(start) {
		return http.StatusText(r.status)
	}
	return strconv.Quote(text.Clip(string(start), 120))
}

// maxAge returns how much longer the cache headers let the answer be used.
func (r *response) maxAge() time.Duration {
	// A number that cannot be read counts as 0.
	var allowed int64
	for directive := range strings.SplitSeq(strings.ToLower(r.header.Get("Cache-Control")), ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(directive), "=")
		switch name {
		case "no-cache", "no-store":
			return 0
		case "max-age":
			allowed, _ = strconv.ParseInt(value, 10, 32)
		}
	}
	used, _ := strconv.ParseUint(r.header.Get("Age"), 10, 32)
	return time.Duration(max(allowed-int64(used), 0)) * time.Second
}

// servedAt returns the time on the site's clock, or the zero time if it gave none.
func (r *response) servedAt() time.Time {
	date, _ := http.ParseTime(r.header.Get("Date"))
	return date
}
