package boards

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/outbox"
)

// Reasons that a result is held for, besides the queue's own. All but the first
// two are the server's codes.
const (
	ReasonAwaitingID    = "awaiting_id"
	ReasonNoCredentials = "no_credentials"
	ReasonNoBoard       = "no_active_source_board"
	ReasonClockAhead    = "implausible_completed_at"
	ReasonUnauthorized  = "unauthorized"
	ReasonUpdateNeeded  = "client_too_old"
	ReasonRateLimited   = "rate_limited"
	ReasonWrongURL      = "not_found"
)

const recheck = time.Hour

// Flush sends what is due, and returns how many results were accepted.
func (c *Client) Flush(ctx context.Context) (delivered int, err error) {
	if err := c.prepare(ctx); err != nil {
		return 0, err
	}
	return c.queue.Flush(ctx, c.deliver)
}

// FlushAll tries all that is queued or held, now.
func (c *Client) FlushAll(ctx context.Context) (delivered int, err error) {
	if err := c.prepare(ctx); err != nil {
		return 0, err
	}
	return c.queue.FlushAll(ctx, c.deliver)
}

func (c *Client) prepare(ctx context.Context) error {
	stats, err := c.queue.Stats(ctx)
	if err != nil {
		return err
	}
	for _, stop := range stats.Holds {
		// A refusal of another version says nothing of this one.
		if stop.Reason == ReasonUpdateNeeded && !strings.HasPrefix(stop.Detail, c.updateNeeded()) {
			if err := c.queue.Release(ctx, stop.Scope, ""); err != nil {
				return err
			}
		}
	}
	if stats.Held > 0 {
		_, err = c.Resolve(ctx)
	}
	return err
}

func (c *Client) updateNeeded() string {
	return "update needed: Challenge Boards no longer accepts " + c.config.ClientHeader + ";"
}

func isGone(err error) bool {
	return errors.Is(err, outbox.ErrFinal) || errors.Is(err, outbox.ErrNoEntry)
}

func (c *Client) deliver(ctx context.Context, entry outbox.Entry[Result]) outbox.Outcome {
	if entry.Payload.SourcePuzzleID == "" {
		return awaitID(entry.Payload)
	}
	who, err := c.identity(entry.Group)
	if err != nil {
		return outbox.Hold(outbox.ThisGroup, ReasonNoCredentials, err.Error(), 15*time.Minute)
	}
	var answer struct {
		Accepted *bool  `json:"accepted"`
		Reason   string `json:"reason"`
	}
	if err = c.reserveWrite(ctx, entry.Group); err == nil {
		err = c.call(ctx, who, http.MethodPost, "/results", entry.Raw, &answer)
	}
	switch {
	case err != nil:
		return c.outcomeOf(err)
	case answer.Accepted == nil:
		return outbox.Retry(errors.New(`the server answered with no "accepted" field`))
	case *answer.Accepted:
		return outbox.Deliver()
	}
	switch reason := who.scrub(answer.Reason); reason {
	case ReasonNoBoard:
		return outbox.Hold(outbox.ThisGroup, reason, "the player is on no board; join one", recheck)
	case ReasonClockAhead:
		return outbox.Hold(outbox.ThisEntry, reason, "its completion is over 24 hours ahead of the server's time; check this machine's clock", recheck)
	case "implausible_elapsed_ms", "not_challenge_daily_mini":
		return outbox.Reject(reason, "the server will not store this result")
	default:
		return outbox.Hold(outbox.ThisEntry, reason, "the server did not store it, for a reason that this miniwatch does not know", 6*time.Hour)
	}
}

// outcomeOf says what a failed call means for the queue.
func (c *Client) outcomeOf(err error) outbox.Outcome {
	refusal, ok := errors.AsType[*Error](err)
	if !ok || refusal.Code == "" {
		return outbox.Retry(err)
	}
	switch refusal.Status {
	case http.StatusBadRequest:
		return outbox.Reject(refusal.Code, refusal.Message)
	case http.StatusUnauthorized:
		return outbox.Hold(outbox.ThisGroup, refusal.Code, "the server refused the player's token; log in with a new one, and check the Boards address", recheck)
	case http.StatusNotFound:
		return outbox.Hold(outbox.Everything, refusal.Code, "the server has no such route; check the Boards address", recheck)
	case http.StatusUpgradeRequired:
		return outbox.Hold(outbox.Everything, ReasonUpdateNeeded, c.updateNeeded()+" results are kept until an upgrade, or until it does again", recheck)
	case http.StatusTooManyRequests:
		return outbox.Hold(outbox.ThisGroup, refusal.Code, "waits for the limit of 60 writes a minute", refusal.wait)
	}
	return outbox.Retry(err)
}
