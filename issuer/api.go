package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

const (
	requestTimeout = 15 * time.Second
	maxAnswer      = 32 << 20
	maxPages       = 100
)

// Error is a failed call to GitHub.
type Error struct {
	// Status is 0 if there was no answer.
	Status  int
	Message string
	// RetryAt is when a rate limit ends, if one was met.
	RetryAt time.Time
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return "GitHub is unreachable: " + e.Message
	}
	return fmt.Sprintf("GitHub answered %d: %s", e.Status, e.Message)
}

// Refused reports that the token or the repository is at fault, so that waiting will not help.
func (e *Error) Refused() bool { return e.RetryAt.IsZero() && advice[e.Status] != "" }

var advice = map[int]string{
	http.StatusUnauthorized: "; check that the token is valid",
	http.StatusForbidden:    "; check that the token may write issues",
	http.StatusNotFound:     "; check the repository's name, and that the token can see it",
	http.StatusGone:         "; turn on issues in the repository's settings",
}

// transport keeps the token at root's origin, whatever a redirect or a Link says.
func transport(root *url.URL, config Config) http.RoundTripper {
	return httpx.Transport(func(req *http.Request) (*http.Response, error) {
		if !httpx.SameOrigin(req.URL, root) {
			return nil, fmt.Errorf("it sent us to another host, %q, where the token must not go", req.URL.Host)
		}
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+config.Token)
		resp, err := cmp.Or(config.Transport, http.DefaultTransport).RoundTrip(req)
		if err != nil {
			return nil, err
		}
		// Following these would turn a write into a GET that seems to succeed.
		if resp.StatusCode == http.StatusMovedPermanently || resp.StatusCode == http.StatusFound {
			resp.StatusCode = http.StatusTemporaryRedirect
		}
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxAnswer)
		return resp, nil
	})
}

// call makes one request. It never retries: a write may have landed.
func call[T any](ctx context.Context, i *Issuer, method, path string, body *github.IssueRequest) (answer T, resp *github.Response, err error) {
	var payload any
	want := http.StatusOK
	if body != nil {
		if payload = body; method == http.MethodPost {
			want = http.StatusCreated
		}
		if err := i.writes.Wait(ctx); err != nil {
			return answer, nil, err
		}
	}
	req, err := i.client.NewRequest(method, path, payload)
	if err != nil {
		return answer, nil, err
	}
	// A context, as go-github leaves the body of a refusal open until one ends.
	bounded, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resp, err = i.client.Do(bounded, req, &answer)
	if resp != nil && !resp.TokenExpiration.IsZero() {
		i.mu.Lock()
		i.expires = resp.TokenExpiration.UTC()
		i.mu.Unlock()
	}
	if err == nil && (resp.StatusCode != want || resp.Request.Method != method) {
		err = fmt.Errorf("expected status %d to %s", want, method)
	}
	if err != nil && ctx.Err() == nil {
		err = i.explain(resp, err)
	}
	return answer, resp, err
}

func (i *Issuer) explain(resp *github.Response, err error) *Error {
	failure := &Error{Message: httpx.Cause(err).Error()}
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		failure.Message = cmp.Or(answer.Message, http.StatusText(answer.Response.StatusCode))
	}
	if resp != nil {
		failure.Status = resp.StatusCode
	}
	if failure.Status == http.StatusForbidden || failure.Status == http.StatusTooManyRequests {
		failure.RetryAt = limitEnd(resp, err, i.config.Now())
	}
	failure.Message = text.Clip(strings.ReplaceAll(failure.Message, i.config.Token, "[token]"), 300)
	if failure.Refused() {
		failure.Message += advice[failure.Status]
	}
	return failure
}

// limitEnd returns the zero time for a 403 that is not a rate limit.
func limitEnd(resp *github.Response, err error, now time.Time) time.Time {
	if at := httpx.RetryAt(resp.Header, now); !at.IsZero() {
		return at
	}
	exhausted := resp.Header.Get("X-RateLimit-Remaining") == "0"
	if reset, _ := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64); exhausted && reset > now.Unix() {
		return now.Add(min(time.Unix(reset, 0).Sub(now), time.Hour))
	}
	if exhausted || resp.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(err.Error()), "rate limit") {
		return now.Add(time.Minute)
	}
	return time.Time{}
}

// go-github reads only page numbers from a Link, and would take a cursor for the end.
var nextLink = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// each visits every item of a list.
func each[T any](ctx context.Context, i *Issuer, path string, visit func(*T) error) error {
	for range maxPages {
		page, resp, err := call[[]T](ctx, i, http.MethodGet, path, nil)
		if err != nil {
			return err
		}
		if page == nil {
			return &Error{Status: resp.StatusCode, Message: "expected a list, found an empty answer"}
		}
		for n := range page {
			if err := visit(&page[n]); err != nil {
				return err
			}
		}
		next := nextLink.FindStringSubmatch(resp.Header.Get("Link"))
		if next == nil {
			return nil
		}
		path = next[1]
	}
	return &Error{Status: http.StatusOK, Message: "the list has over 10,000 items; report to a smaller repository"}
}

// Verify checks, without writing, that the token can read the repository's issues.
func (i *Issuer) Verify(ctx context.Context) error {
	if _, _, err := call[[]github.Issue](ctx, i, http.MethodGet, i.repo+"/issues?per_page=1", nil); err != nil {
		return err
	}
	// Only a plain "no" counts here: the list has already shown that we have access.
	if repo, _, _ := call[github.Repository](ctx, i, http.MethodGet, i.repo, nil); repo.HasIssues != nil && !*repo.HasIssues {
		return &Error{Status: http.StatusGone, Message: "issues are disabled" + advice[http.StatusGone]}
	}
	return nil
}
