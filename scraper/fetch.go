package scraper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/miniwatch/miniwatch/internal/base/backoff"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

const (
	retries      = 2
	maxRedirects = 5
	// attemptTimeout gives a slow site most of [Timeout], and leaves enough to
	// try a new connection in place of a dead one.
	attemptTimeout = 12 * time.Second
)

var retryWaits = backoff.Policy{First: 250 * time.Millisecond, Max: 500 * time.Millisecond}

// Fetch returns the body of any path on the site, such as "/robots.txt", under
// the client's name and pace. An answer other than 200 is an [*Error].
func (c *Client) Fetch(ctx context.Context, path string) ([]byte, error) {
	if !strings.HasPrefix(path, "/") {
		return nil, fail.Usage("expected a path that starts with /, found %.60q", path)
	}
	resp, err := c.fetch(ctx, path, "")
	if err != nil {
		return nil, err
	}
	return resp.body, nil
}

// fetch returns an answer with status 200, or 304 if the page still has that
// etag. With a [NotFound] error it returns the answer too.
func (c *Client) fetch(ctx context.Context, path, etag string) (*response, error) {
	if !c.isSetUp() {
		return nil, errNoClient
	}
	req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, c.BaseURL()+path, nil)
	if err != nil {
		return nil, fail.Usage("%.60q is not a path: %w", path, httpx.Cause(err))
	}
	req.Header.Set("User-Agent", c.userAgent())
	if etag != "" {
		req.Header.Set("If-None-Match", etag)
	}
	request := &call{
		client:   c,
		isExport: strings.HasPrefix(path, exportPath),
		deadline: time.Now().Add(Timeout),
	}
	return request.do(req)
}

// call is one request with its retries and redirects.
type call struct {
	client   *Client
	isExport bool
	deadline time.Time

	last    *response
	failure *Error // what the site did wrong in the last attempt
	stopped error  // why no more attempts may be made
}

func (c *call) do(req *retryablehttp.Request) (*response, error) {
	retrier := retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: c, CheckRedirect: c.checkRedirect},
		RetryMax:     retries,
		CheckRetry:   c.checkRetry,
		Backoff:      waitBeforeRetry,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	resp, err := retrier.Do(req)
	if resp != nil {
		_ = resp.Body.Close()
	}
	switch {
	case errors.Is(req.Context().Err(), context.Canceled):
		return nil, context.Canceled
	case c.stopped != nil:
		return nil, c.stopped
	case c.failure != nil:
		return c.last, c.failure
	case err != nil:
		return nil, httpx.Cause(err)
	default:
		return c.last, nil
	}
}

// stop ends the call with an error that another attempt would not cure.
func (c *call) stop(err error) error {
	c.stopped = err
	return err
}

// RoundTrip makes one attempt. It reads the whole body, so that a body cut off
// midway is retried like any other failure of the network.
func (c *call) RoundTrip(req *http.Request) (*http.Response, error) {
	queued := time.Now()
	if err := c.client.awaitTurn(req.Context()); err != nil {
		return nil, c.stop(err)
	}
	c.deadline = c.deadline.Add(time.Since(queued))

	answer, err := c.send(req)
	if err != nil {
		c.failure = &Error{
			Kind:   Unreachable,
			URL:    req.URL.String(),
			Detail: "expected an answer from Crosshare, found: " + describeSilence(err),
			Err:    err,
		}
		return nil, err
	}
	c.last = answer
	c.failure = c.client.judge(answer)

	// The site's wish is kept even if our caller has just left.
	if err := c.client.obey(context.WithoutCancel(req.Context()), answer, c.failure); err != nil {
		return nil, c.stop(err)
	}
	return &http.Response{StatusCode: answer.status, Header: answer.header, Body: http.NoBody, Request: req}, nil
}

func describeSilence(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "none in time"
	}
	return err.Error()
}

func (c *call) send(req *http.Request) (*response, error) {
	ctx, cancel := context.WithTimeout(req.Context(), min(attemptTimeout, time.Until(c.deadline)))
	defer cancel()
	sent := c.client.Now()
	resp, err := c.client.transport.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxBody+1))
	if err != nil {
		return nil, err
	}
	return &response{
		url:      req.URL.String(),
		isExport: c.isExport,
		sent:     sent,
		status:   resp.StatusCode,
		header:   resp.Header,
		body:     body,
	}, nil
}

func (c *call) checkRedirect(req *http.Request, via []*http.Request) error {
	if httpx.SameOrigin(req.URL, c.client.base) && len(via) <= maxRedirects {
		c.failure = nil
		return nil
	}
	astray := fmt.Errorf("expected a page within %d redirects on this site, found a redirect to %.200q",
		maxRedirects, req.URL)
	return c.stop(c.last.fail(Markup, astray))
}

func (c *call) checkRetry(ctx context.Context, resp *http.Response, err error) (bool, error) {
	mayPass := c.stopped == nil && c.failure != nil && c.failure.Kind == Unreachable
	if !mayPass || c.client.noRetry {
		return false, nil
	}
	hasTime := time.Until(c.deadline) > retryWaits.Max
	if !hasTime || c.failure.RetryAt.Sub(c.client.Now()) > maxWait {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
}

// waitBeforeRetry ignores a Retry-After, which is waited out before the next attempt is sent.
func waitBeforeRetry(_, _ time.Duration, earlierRetries int, _ *http.Response) time.Duration {
	return retryWaits.Wait(earlierRetries + 1)
}
