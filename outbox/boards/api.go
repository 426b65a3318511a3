package boards

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/version"
)

const (
	requestTimeout = 8 * time.Second
	maxAnswer      = 1 << 20
	// rateLimitWait is for a 429 with no Retry-After, which is how the server sends it.
	rateLimitWait = time.Minute
)

func newHTTPClient(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport: transport,
		Timeout:   requestTimeout,
		// A token goes only to the address that it was given for.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func get[Answer any](ctx context.Context, c *Client, who account, path string) (Answer, error) {
	return call[Answer](ctx, c, who, http.MethodGet, path, nil)
}

func post[Answer, Body any](ctx context.Context, c *Client, who account, path string, body Body) (Answer, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return *new(Answer), err
	}
	return call[Answer](ctx, c, who, http.MethodPost, path, encoded)
}

// call makes one request, and notes what its answer means for later ones.
func call[Answer any](ctx context.Context, c *Client, who account, method, path string, body []byte) (Answer, error) {
	var answer, none Answer
	req, err := c.newRequest(ctx, who, method, path, body)
	if err != nil {
		return none, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		cause := httpx.Cause(err)
		return none, &Error{Message: who.scrub(cause.Error()), Err: cause}
	}
	defer resp.Body.Close()

	data, readErr := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	succeeded := readErr == nil && resp.StatusCode/100 == 2
	if succeeded && json.Unmarshal(data, &answer) == nil {
		c.noteSuccess(ctx)
		return answer, nil
	}
	refusal := c.refusalOf(who, resp, data)
	refusal.Err = readErr
	c.noteRefusal(ctx, who, refusal)
	return none, refusal
}

func (c *Client) newRequest(ctx context.Context, who account, method, path string, body []byte) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, who.server+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "miniwatch/"+version.Full())
	req.Header.Set("X-Crosscue-Client", c.config.ClientHeader)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if who.Token != "" {
		req.Header.Set("Authorization", "Bearer "+who.Token)
	}
	return req, nil
}

// refusalOf reads any answer but a success. It may come from a proxy, and not from the API.
func (c *Client) refusalOf(who account, resp *http.Response, data []byte) *Error {
	now := c.config.Now()
	refusal := &Error{
		Status:  resp.StatusCode,
		Message: fmt.Sprintf("expected its JSON, found status %d without it", resp.StatusCode),
		RetryAt: httpx.RetryAt(resp.Header, now),
	}
	if resp.StatusCode == http.StatusTooManyRequests && refusal.RetryAt.IsZero() {
		refusal.RetryAt = now.Add(rateLimitWait)
	}

	var envelope struct {
		Error struct{ Code, Message string }
	}
	_ = json.Unmarshal(data, &envelope) // anything but the API's JSON leaves no code
	if envelope.Error.Code != "" && resp.StatusCode >= http.StatusBadRequest {
		refusal.Code = who.scrub(envelope.Error.Code)
		refusal.Message = who.scrub(envelope.Error.Message)
	}
	return refusal
}
