package issuer

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

const (
	requestTimeout = 15 * time.Second
	maxAnswer      = 32 << 20
	pageSize       = 100
	maxPages       = 100
)

// newClient returns a client for one request. One that was kept would refuse
// requests by the system's clock after a rate limit. And as a field of Issuer,
// which callers' reflection can reach, it would make the linker keep the code
// of every GitHub service.
func (i *Issuer) newClient() *github.Client {
	client := github.NewClient(&http.Client{Transport: httpx.Transport(i.roundTrip)})
	client.BaseURL = &url.URL{Scheme: i.root.Scheme, Host: i.root.Host, Path: i.root.Path + "/"}
	return client
}

// roundTrip keeps the token at the API's origin, whatever a redirect or a Link says.
func (i *Issuer) roundTrip(req *http.Request) (*http.Response, error) {
	if !httpx.SameOrigin(req.URL, i.root) {
		return nil, fmt.Errorf("it sent us to another host, %q, where the token must not go", req.URL.Host)
	}
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+i.config.Token)
	// GitHub retires each version in time. A request that names none gets the oldest that is left.
	req.Header.Del("X-GitHub-Api-Version")
	resp, err := i.config.Transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	// Following these would turn a write into a GET that seems to succeed.
	if resp.StatusCode == http.StatusMovedPermanently || resp.StatusCode == http.StatusFound {
		resp.StatusCode = http.StatusTemporaryRedirect
	}
	resp.Body = http.MaxBytesReader(nil, resp.Body, maxAnswer)
	return resp, nil
}

// call makes one request, and returns its answer and that answer's header. body is nil for a read.
func call[T any](ctx context.Context, i *Issuer, method, path string, body any) (T, http.Header, error) {
	var answer T
	client := i.newClient()
	req, err := client.NewRequest(method, path, body)
	if err != nil {
		return answer, nil, fail.Mark(miniwatch.Markup, err) // a Link that is no address
	}
	// A context, as go-github leaves the body of a refusal open until one ends.
	bounded, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resp, err := client.Do(bounded, req, &answer)
	if err != nil && ctx.Err() != nil {
		return answer, nil, ctx.Err()
	}
	if err != nil {
		return answer, nil, i.explain(resp, err)
	}
	want := http.StatusOK
	if method == http.MethodPost {
		want = http.StatusCreated
	}
	if resp.StatusCode != want || resp.Request.Method != method {
		return answer, nil, newError(resp.StatusCode, fmt.Sprintf("expected status %d to %s", want, method))
	}
	i.noteExpiry(resp)
	return answer, resp.Header, nil
}

func get[T any](ctx context.Context, i *Issuer, path string) (T, error) {
	answer, _, err := call[T](ctx, i, http.MethodGet, path, nil)
	return answer, err
}

// send makes one write. It never retries, since a write that failed may have landed.
func send[T any](ctx context.Context, i *Issuer, method, path string, body github.IssueRequest) (T, error) {
	if err := i.writes.Wait(ctx); err != nil {
		var none T
		return none, fail.New(miniwatch.Unreachable, "no time was left to write to GitHub: %w", err)
	}
	answer, _, err := call[T](ctx, i, method, path, body)
	return answer, err
}

// getPage reads one page of a list.
func getPage[T any](ctx context.Context, i *Issuer, path string) ([]T, http.Header, error) {
	page, header, err := call[[]T](ctx, i, http.MethodGet, path, nil)
	if err == nil && page == nil {
		return nil, nil, newError(http.StatusOK, "expected a list, found an empty answer")
	}
	return page, header, err
}

// go-github reads only page numbers from a Link, and would take a cursor for the end.
var nextLink = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// each visits every item of a list, from the page at path to the end.
func each[T any](ctx context.Context, i *Issuer, path string, visit func(*T) error) error {
	for range maxPages {
		page, header, err := getPage[T](ctx, i, path)
		if err != nil {
			return err
		}
		for n := range page {
			if err := visit(&page[n]); err != nil {
				return err
			}
		}
		next := nextLink.FindStringSubmatch(header.Get("Link"))
		if next == nil {
			return nil
		}
		path = next[1]
	}
	return newError(http.StatusOK, "the list has over 10,000 items; report to a smaller repository")
}
