package boards

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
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

// recheck is how often a hold that needs a person is probed.
const recheck = time.Hour

// acceptance is the answer to POST /results, which is a 202 whether or not the result was stored.
type acceptance struct {
	Accepted *bool  `json:"accepted"`
	Reason   string `json:"reason"`
}

func (a acceptance) outcome(who account) outbox.Outcome {
	if a.Accepted == nil {
		return outbox.Retry(errors.New(`the server answered with no "accepted" field`))
	}
	if *a.Accepted {
		return outbox.Deliver()
	}
	reason := who.scrub(a.Reason)
	switch reason {
	case ReasonNoBoard:
		return outbox.Hold(outbox.ThisGroup, reason, "the player is on no board; join or create one", recheck)
	case ReasonClockAhead:
		const detail = "its completion is over 24 hours ahead of the server's time; check this machine's clock"
		return outbox.Hold(outbox.ThisEntry, reason, detail, recheck)
	case "implausible_elapsed_ms", "not_challenge_daily_mini":
		return outbox.Reject(reason, "the server will not store this result")
	default:
		const detail = "the server did not store it, for a reason that this miniwatch does not know"
		return outbox.Hold(outbox.ThisEntry, reason, detail, 6*time.Hour)
	}
}

// outcomeOfFailure says what a failed call means for the queue.
func (c *Client) outcomeOfFailure(err error) outbox.Outcome {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		return outbox.Retry(err).NotSent() // the request could not be built
	}
	var wait time.Duration
	if refusal.asksToWait() {
		wait = refusal.RetryAt.Sub(c.config.Now())
	}

	switch {
	case refusal.is(http.StatusUpgradeRequired):
		return c.holdForUpgrade(wait)
	case refusal.is(http.StatusTooManyRequests):
		detail := "the server asked for no more writes before " + refusal.RetryAt.UTC().Format(time.RFC3339)
		hold := outbox.Hold(outbox.ThisGroup, refusal.Code, detail, wait)
		return hold.With(holdFacts{AskedToWait: true})
	case refusal.asksToWait():
		return retry(refusal).After(wait)
	case refusal.is(http.StatusBadRequest):
		return outbox.Reject(refusal.Code, refusal.Message)
	case refusal.is(http.StatusUnauthorized):
		const detail = "the server refused the player's token; log in with a new one, and check the Boards address"
		return outbox.Hold(outbox.ThisGroup, refusal.Code, detail, recheck)
	case refusal.is(http.StatusNotFound):
		const detail = "the server has no such route; check the Boards address"
		return outbox.Hold(outbox.Everything, refusal.Code, detail, recheck)
	default:
		return retry(refusal)
	}
}

// retry tells the queue whether the request may have landed, or may land yet.
func retry(failure *Error) outbox.Outcome {
	wasTurnedAway := failure.Status/100 == 4
	if wasTurnedAway || neverConnected(failure.Err) {
		return outbox.Retry(failure).NotSent()
	}
	return outbox.Retry(failure)
}

func neverConnected(err error) bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return true
	}
	operation, ok := errors.AsType[*net.OpError](err)
	return ok && (operation.Op == "dial" || operation.Op == "proxyconnect")
}
