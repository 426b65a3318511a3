package boards

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch/outbox"
)

// revalidateTimeout is how long a result waits for Crosshare to confirm its id.
const revalidateTimeout = 5 * time.Second

// Flush sends what is due, and returns how many results were accepted.
func (c *Client) Flush(ctx context.Context) (delivered int, err error) {
	return c.flush(ctx, (*outbox.Queue[Result]).Flush)
}

// FlushAll tries all that is queued or held, now. It is for when a person asks.
func (c *Client) FlushAll(ctx context.Context) (delivered int, err error) {
	return c.flush(ctx, (*outbox.Queue[Result]).FlushAll)
}

// CatchUp is [Client.FlushAll], but only [Client.Flush] while the server has
// asked us to wait. It is for a caller that may be called again and again.
func (c *Client) CatchUp(ctx context.Context) (delivered int, err error) {
	if err := c.check(); err != nil {
		return 0, err
	}
	waits, err := c.askedWaits(ctx)
	if err != nil {
		return 0, err
	}
	if len(waits) > 0 {
		return c.Flush(ctx)
	}
	return c.FlushAll(ctx)
}

// flushMethod is Flush or FlushAll of the queue.
type flushMethod func(*outbox.Queue[Result], context.Context, outbox.Handler[Result]) (int, error)

func (c *Client) flush(ctx context.Context, method flushMethod) (int, error) {
	if err := c.check(); err != nil {
		return 0, err
	}
	if err := c.releaseAfterUpgrade(ctx); err != nil {
		return 0, err
	}
	if _, err := c.Resolve(ctx); err != nil {
		return 0, err
	}
	sender := &sender{client: c}
	delivered, err := method(c.queue, ctx, sender.send)
	if err != nil || len(sender.withdrawn) == 0 {
		return delivered, err
	}

	// An entry cannot be amended while it is being sent, so these go in a second round.
	for _, entry := range sender.withdrawn {
		if err := c.amend(ctx, entry, c.withListedID(ctx, entry.Payload)); err != nil {
			return delivered, err
		}
	}
	more, err := method(c.queue, ctx, sender.send)
	return delivered + more, err
}

// sender sends the entries of one flush.
type sender struct {
	client *Client
	// crosshareFailed spares the entries after the first a wait for the same failure.
	crosshareFailed bool
	// withdrawn are the entries whose day turned out to have another id.
	withdrawn []outbox.Entry[Result]
}

func (s *sender) send(ctx context.Context, entry outbox.Entry[Result]) outbox.Outcome {
	c := s.client
	if entry.Payload.SourcePuzzleID == "" {
		return awaitID(entry.Payload)
	}
	who, err := c.signedIn(entry.Group)
	if err != nil {
		return outbox.Hold(outbox.ThisGroup, ReasonNoCredentials, err.Error(), 15*time.Minute)
	}
	if s.hasWithdrawnID(ctx, entry) {
		s.withdrawn = append(s.withdrawn, entry)
		return awaitID(entry.Payload)
	}
	body, err := bodyOf(entry)
	if err != nil {
		return outbox.Retry(err).NotSent()
	}
	if wait := c.reserveWrite(ctx, who.player); wait > 0 {
		return outbox.Hold(outbox.ThisGroup, ReasonRateLimited, rateLimitDetail, wait)
	}
	if ctx.Err() != nil {
		return outbox.Retry(ctx.Err()).NotSent()
	}
	answer, err := call[acceptance](ctx, c, who, http.MethodPost, "/results", body)
	if err != nil {
		return c.outcomeOfFailure(err)
	}
	return answer.outcome(who)
}

// hasWithdrawnID checks an id that came from a listing against the newest listing to be had.
func (s *sender) hasWithdrawnID(ctx context.Context, entry outbox.Entry[Result]) bool {
	// A delivered entry is only being sent again. Under a second id the server would count it twice.
	if !entry.Payload.IDFromDate || entry.State == outbox.Delivered {
		return false
	}
	if !s.crosshareFailed {
		asking, cancel := context.WithTimeout(ctx, revalidateTimeout)
		defer cancel()
		s.crosshareFailed = s.client.registry.Revalidate(asking, entry.Payload.PublishedOn) != nil
	}
	withdrawn, err := s.client.isWithdrawn(ctx, entry.Payload)
	return withdrawn && err == nil // a broken registry must not stop a delivery
}

// bodyOf returns an entry's stored JSON, unknown fields and all, without the field that is only ours.
func bodyOf(entry outbox.Entry[Result]) ([]byte, error) {
	if !entry.Payload.IDFromDate {
		return entry.Raw, nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(entry.Raw, &fields); err != nil {
		return nil, err
	}
	delete(fields, "idFromDate")
	return json.Marshal(fields)
}
