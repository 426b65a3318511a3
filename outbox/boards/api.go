package boards

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/outbox"
)

const (
	requestTimeout = 8 * time.Second
	maxAnswer      = 1 << 20

	writesPerWindow = 60
	// writeWindow is a minute, and a margin for requests that travel at different speeds.
	writeWindow = time.Minute + 500*time.Millisecond
)

// Error is a failed call to the server.
type Error struct {
	// Status is 0 if there was no answer.
	Status int
	// Code is the API's own, or "" if the answer was not the API's.
	Code    string
	Message string
	Err     error

	wait time.Duration // after a 429
}

func (e *Error) Error() string {
	if e.Code == "" {
		return "Challenge Boards is unreachable: " + e.Message
	}
	return fmt.Sprintf("Challenge Boards answered %d %s: %s", e.Status, e.Code, e.Message)
}

// Unwrap returns the error's kind, which is [miniwatch.Unreachable] for an
// outage and otherwise the API's code, and the underlying error if there is one.
func (e *Error) Unwrap() []error {
	if e.Code == "" || e.Status >= http.StatusInternalServerError {
		return fail.Wrapped(miniwatch.Unreachable, e.Err)
	}
	return fail.Wrapped(miniwatch.Kind(e.Code), e.Err)
}

// call sends body, unless it is nil, and decodes the answer into what answer points to.
func (c *Client) call(ctx context.Context, who identity, method, path string, body json.RawMessage, answer any) error {
	req, err := http.NewRequestWithContext(ctx, method, who.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("User-Agent", "miniwatch/"+version.Full())
	req.Header.Set("X-Crosscue-Client", c.config.ClientHeader)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if who.Token != "" {
		req.Header.Set("Authorization", "Bearer "+who.Token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return &Error{Message: who.scrub(httpx.Cause(err).Error()), Err: httpx.Cause(err)}
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	if err == nil && resp.StatusCode/100 == 2 && json.Unmarshal(data, answer) == nil {
		return c.noteAnswer(ctx, nil)
	}
	var envelope struct {
		Error struct{ Code, Message string }
	}
	if json.Unmarshal(data, &envelope) != nil || envelope.Error.Code == "" || resp.StatusCode < http.StatusBadRequest {
		return &Error{Status: resp.StatusCode, Message: fmt.Sprintf("expected its JSON, found status %d without it", resp.StatusCode), Err: err}
	}
	return c.noteAnswer(ctx, &Error{Status: resp.StatusCode, Code: who.scrub(envelope.Error.Code), Message: who.scrub(envelope.Error.Message), wait: time.Minute})
}

// noteAnswer keeps "update needed" true to the last answer of any route, since
// the server checks the version first. It returns refusal.
func (c *Client) noteAnswer(ctx context.Context, refusal *Error) error {
	// The answer matters more than a failure to note it, which the next answer makes good.
	switch {
	case refusal == nil:
		_ = c.queue.Release(ctx, outbox.Everything, "")
		return nil
	case refusal.Status == http.StatusUpgradeRequired:
		_ = c.queue.Hold(ctx, "", c.outcomeOf(refusal))
	case refusal.Status != http.StatusNotFound && refusal.Status < http.StatusInternalServerError:
		_ = c.queue.Release(ctx, outbox.Everything, "")
	}
	return refusal
}

// reserveWrite keeps all processes together within the server's limit for a player.
func (c *Client) reserveWrite(ctx context.Context, player string) error {
	unlock, err := c.lock(ctx, player, "writes")
	if err != nil {
		return err
	}
	defer unlock()
	path, now := c.path(player, "writes.json"), c.config.Now()
	recent, _ := disk.Load[[]time.Time](path) // if it is damaged, the server's 429 still holds us
	recent = slices.DeleteFunc(recent, func(t time.Time) bool { return now.Sub(t).Abs() >= writeWindow })
	if len(recent) >= writesPerWindow {
		return &Error{Status: http.StatusTooManyRequests, Code: ReasonRateLimited,
			Message: "60 writes were made this minute; try again in a minute", wait: recent[0].Add(writeWindow).Sub(now)}
	}
	return disk.Store(path, append(recent, now))
}
