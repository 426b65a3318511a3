package boards

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/outbox"
)

// holdFacts is what we keep on a hold, besides its words for a person.
type holdFacts struct {
	// RefusedClient is the X-Crosscue-Client that the server found too old.
	RefusedClient string `json:"refusedClient,omitempty"`
	// AskedToWait marks a wait that the server named, which keeps us from reading too.
	AskedToWait bool `json:"askedToWait,omitempty"`
}

func factsOf(hold outbox.ActiveHold) holdFacts {
	var facts holdFacts
	hold.Value(&facts)
	return facts
}

// holdForUpgrade is the outcome of a 426. wait is its Retry-After, or 0.
func (c *Client) holdForUpgrade(wait time.Duration) outbox.Outcome {
	detail := "update needed: Challenge Boards no longer accepts " + c.config.ClientHeader +
		"; results are kept until an upgrade, or until it does again"
	hold := outbox.Hold(outbox.Everything, ReasonUpdateNeeded, detail, max(wait, recheck))
	return hold.With(holdFacts{RefusedClient: c.config.ClientHeader, AskedToWait: wait > 0})
}

// releaseAfterUpgrade lifts a refusal of another version, which says nothing of this one.
func (c *Client) releaseAfterUpgrade(ctx context.Context) error {
	holds, err := c.queue.Holds(ctx)
	if err != nil {
		return err
	}
	for _, hold := range holds {
		if hold.Reason == ReasonUpdateNeeded && factsOf(hold).RefusedClient != c.config.ClientHeader {
			return c.queue.Release(ctx, outbox.Everything, "")
		}
	}
	return nil
}

// noteSuccess lifts "update needed" and "wrong address", which any route's success disproves.
func (c *Client) noteSuccess(ctx context.Context) {
	// The answer matters more than a failure to note it, which the next answer makes good.
	_ = c.queue.Release(ctx, outbox.Everything, "")
}

// noteRefusal holds the results if what any route said applies to them too.
func (c *Client) noteRefusal(ctx context.Context, who account, refusal *Error) {
	// The server checks the version first, so any other answer of its own shows that ours will do.
	isTooOld := refusal.is(http.StatusUpgradeRequired)
	if !isTooOld && !refusal.isOutage() && !refusal.is(http.StatusNotFound) {
		c.noteSuccess(ctx)
	}
	if isTooOld || refusal.asksToWait() {
		_ = c.queue.Hold(ctx, who.player, c.outcomeOfFailure(refusal)) // the next refusal tries again
	}
}

// askedWaits returns the holds in force that come from a 429 or a Retry-After.
func (c *Client) askedWaits(ctx context.Context) ([]outbox.ActiveHold, error) {
	holds, err := c.queue.Holds(ctx)
	now := c.config.Now()
	return slices.DeleteFunc(holds, func(hold outbox.ActiveHold) bool {
		wasAsked := hold.Firm || factsOf(hold).AskedToWait
		return !wasAsked || !hold.Binds(now)
	}), err
}

// checkWait fails while the server has asked that player to wait.
func (c *Client) checkWait(ctx context.Context, player string) error {
	waits, err := c.askedWaits(ctx)
	if err != nil {
		return err
	}
	for _, hold := range waits {
		if hold.Scope != outbox.ThisGroup || hold.Group == player {
			return refusalBehind(hold)
		}
	}
	return nil
}

// refusalBehind repeats the answer that led to a hold.
func refusalBehind(hold outbox.ActiveHold) *Error {
	refusal := &Error{
		Message: "it asked for no request before " + hold.Until.UTC().Format(time.RFC3339),
		RetryAt: hold.Until,
	}
	switch hold.Scope {
	case outbox.ThisGroup:
		refusal.Status = http.StatusTooManyRequests
		refusal.Code = hold.Reason
	case outbox.Everything:
		refusal.Status = http.StatusUpgradeRequired
		refusal.Code = hold.Reason
	}
	return refusal
}
