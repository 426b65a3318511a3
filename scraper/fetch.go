package scraper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

const (
	retries        = 2
	firstRetryWait = 200 * time.Millisecond
	attemptTimeout = 8 * time.Second
	maxRedirects   = 5
	// maxWait is the longest Retry-After that a call waits out.
	maxWait = 5 * time.Second
)

// response is a whole answer with status 200 or 304.
type response struct {
	url    string // after redirects
	status int
	header http.Header
	body   []byte
}

func (r *response) fail(kind miniwatch.Kind, err error) *Error {
	return &Error{Kind: kind, URL: r.url, Status: r.status, Detail: err.Error(), Err: err}
}

// call is one request with its retries and redirects.
type call struct {
	*Client
	isExport bool
	last     *response
	failure  *Error // of the last attempt
}

// Fetch returns the body of any path on the site, such as "/robots.txt", under
// the client's name and pace. An answer other than 200 is an [*Error].
func (c *Client) Fetch(ctx context.Context, path string) ([]byte, error) {
	if !strings.HasPrefix(path, "/") {
		return nil, fail.Usage("expected a path that starts with /, found %.60q", path)
	}
	request := &call{Client: c, isExport: strings.HasPrefix(path, "/api/puz/")}
	resp, err := request.do(ctx, c.root+path, "")
	if err != nil {
		return nil, err
	}
	return resp.body, nil
}

func (c *Client) fetch(ctx context.Context, url, etag string) (*response, error) {
	return (&call{Client: c}).do(ctx, url, etag)
}

func (c *call) do(parent context.Context, url, etag string) (*response, error) {
	ctx, cancel := context.WithTimeout(parent, Timeout)
	defer cancel()
	req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", c.userAgent)
	if etag != "" {
		req.Header.Set("If-None-Match", etag)
	}
	client := retryablehttp.Client{
		HTTPClient: &http.Client{Transport: c, CheckRedirect: c.checkRedirect},
		RetryMax:   retries, RetryWaitMin: firstRetryWait,
		CheckRetry: c.checkRetry, Backoff: backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	resp, err := client.Do(req)
	if resp != nil {
		_ = resp.Body.Close()
	}
	switch {
	case errors.Is(parent.Err(), context.Canceled):
		return nil, parent.Err()
	case c.failure != nil:
		return nil, c.failure
	case err != nil:
		return nil, httpx.Cause(err)
	}
	return c.last, nil
}

// RoundTrip makes one attempt, and reads its whole body, so that a body cut
// off midway is retried like any other failure of the network.
func (c *call) RoundTrip(req *http.Request) (*http.Response, error) {
	url := req.URL.String()
	if err := c.admit(req.Context(), url); err != nil {
		return nil, err
	}
	sent := c.now()
	resp, body, err := c.read(req)
	if err != nil {
		c.failure = &Error{Kind: Unreachable, URL: url, Err: err, Detail: "expected an answer from Crosshare, found: " + err.Error()}
		return nil, err
	}
	c.last = &response{url: url, status: resp.StatusCode, header: resp.Header, body: body}
	c.failure = c.judge(c.last)

	// The site's order is kept even if our caller has just left.
	switch ctx := context.WithoutCancel(req.Context()); {
	case resp.StatusCode < http.StatusBadRequest:
		err = c.gate.Open(ctx, sent)
	case !c.failure.RetryAt.IsZero(), c.failure.Kind == Refused && (!c.isExport || bytes.Contains(body, []byte("please stop"))):
		err = c.gate.Close(ctx, c.failure)
	}
	if err != nil {
		c.failure = nil
		return nil, final{err}
	}
	resp.Body = http.NoBody
	return resp, nil
}

// final is an error that another attempt would not cure.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// admit waits for the pace and for a short Retry-After.
func (c *call) admit(ctx context.Context, url string) error {
	if err := c.pace.Wait(ctx); err != nil {
		if c.failure == nil {
			c.failure = &Error{Kind: Unreachable, URL: url, Err: err, Detail: "too many requests are waiting their turn; try again shortly"}
		}
		return final{err}
	}
	order, err := c.gate.Check(ctx)
	if err != nil {
		return final{err}
	}
	if order == nil {
		return nil
	}
	wait := order.RetryAt.Sub(c.now())
	if order.RetryAt.IsZero() || wait > maxWait {
		c.failure = order
		return final{order}
	}
	if wait <= 0 {
		return nil
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		c.failure = order
		return final{order}
	}
}

func (c *call) read(req *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(req.Context(), attemptTimeout)
	defer cancel()
	resp, err := c.transport.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxBody+1))
	return resp, body, err
}

// judge returns what is wrong with an answer, if anything.
func (c *call) judge(r *response) *Error {
	failure := &Error{Kind: Markup, URL: r.url, Status: r.status}
	found := fmt.Sprintf("%q", text.Clip(string(r.body[:min(len(r.body), 500)]), 120))
	switch {
	case r.status == http.StatusOK && len(r.body) > MaxBody:
		failure.Detail = fmt.Sprintf("expected at most %d MB, found more", MaxBody>>20)
		if c.isExport {
			failure.Kind = Corrupt
		}
	case r.status == http.StatusOK, r.status == http.StatusNotModified:
		return nil
	case r.status == http.StatusForbidden && c.isExport && bytes.Contains(r.body, []byte("pack puzzle")):
		failure.Kind, failure.Detail = Withheld, withheldDetail
	case r.status == http.StatusForbidden:
		failure.Kind, failure.Detail = Refused, "Crosshare refused us, saying "+found+"; ask its maintainers before trying again"
	case r.status == http.StatusNotFound, r.status == http.StatusGone:
		failure.Kind, failure.Detail = NotFound, "Crosshare has no such page; check the id or link"
	case r.status == http.StatusTooManyRequests, r.status == http.StatusRequestTimeout, r.status >= http.StatusInternalServerError:
		failure.Kind, failure.Detail = Unreachable, "expected status 200, found "+http.StatusText(r.status)+"; try again later"
		if failure.RetryAt = httpx.RetryAt(r.header, c.now()); !failure.RetryAt.IsZero() {
			failure.Detail = "Crosshare asked us to wait until " + failure.RetryAt.UTC().Format(time.RFC3339)
		}
	default:
		failure.Detail = "expected status 200, found " + found
	}
	return failure
}

func (c *call) checkRedirect(req *http.Request, via []*http.Request) error {
	if httpx.SameOrigin(req.URL, c.base) && len(via) <= maxRedirects {
		c.failure = nil
		return nil
	}
	c.failure = c.last.fail(Markup, fmt.Errorf("expected a page within %d redirects on this site, found a redirect to %.200q", maxRedirects, req.URL))
	return final{c.failure}
}

func (c *call) checkRetry(ctx context.Context, resp *http.Response, err error) (bool, error) {
	if _, ok := errors.AsType[final](err); ok || c.failure == nil || c.failure.Kind != Unreachable || c.failure.RetryAt.Sub(c.now()) > maxWait {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
}

// backoff leaves Retry-After to admit.
func backoff(first, _ time.Duration, attempt int, _ *http.Response) time.Duration {
	return first<<attempt + rand.N(first)
}
