package canary

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/scraper"
)

// visit is the requests of one check of Crosshare.
type visit struct {
	client   *scraper.Client // records through recorder
	recorder *evidence.Recorder
	// halt is why the site is asked for nothing more.
	halt error
}

// heed halts the visit if err is the site saying no, or saying to wait.
func (v *visit) heed(err error) {
	failure, fromSite := errors.AsType[*scraper.Error](err)
	if !fromSite {
		return
	}
	saidWait := failure.Status == http.StatusTooManyRequests || !failure.RetryAt.IsZero()
	if saidWait || failure.Kind == miniwatch.Refused && v.refusesUs(failure.URL) {
		v.halt = err
	}
}

func (v *visit) refusesUs(address string) bool {
	exchange, _ := v.recorder.Recording().Last(address)
	return !refusesPuzzle(exchange)
}

// refusesPuzzle reports whether an answer is a 403 in the export route's own
// format. That is about the puzzle, where any other 403 may be about our name.
func refusesPuzzle(exchange evidence.Exchange) bool {
	return gjson.GetBytes(exchange.Body, "statusCode").Int() == http.StatusForbidden
}

// follow returns the answer to a path, after each redirect that led to it. It
// asks the site unless this check already has. An error is a failure of our
// own, which the app need not meet: the network's, a 403 or a 429.
func (v *visit) follow(ctx context.Context, path string) ([]evidence.Exchange, error) {
	address := v.client.BaseURL() + path
	if !v.hasAsked(path) {
		if v.halt != nil {
			return nil, v.halt
		}
		_, err := v.client.Fetch(ctx, path)
		v.heed(err)
		if !v.hasAsked(path) {
			return nil, cmp.Or(err, evidence.ErrNotRecorded)
		}
	}
	chain := v.recorder.Recording().Follow(address)
	return chain, ownFailure(chain[len(chain)-1])
}

func (v *visit) hasAsked(path string) bool {
	_, ok := v.recorder.Recording().Last(v.client.BaseURL() + path)
	return ok
}

func ownFailure(exchange evidence.Exchange) error {
	if exchange.Failure != "" {
		detail := "miniwatch got no answer: " + exchange.Failure
		return &scraper.Error{Kind: miniwatch.Unreachable, URL: exchange.URL, Detail: detail}
	}
	if !isAimedAtUs(exchange) {
		return nil
	}
	return &scraper.Error{
		Kind:   kindOfStatus(exchange.Status),
		URL:    exchange.URL,
		Status: exchange.Status,
		Detail: "miniwatch was turned away, which says nothing of the app",
	}
}

func isAimedAtUs(exchange evidence.Exchange) bool {
	switch exchange.Status {
	case http.StatusTooManyRequests, http.StatusRequestTimeout:
		return true
	case http.StatusForbidden:
		return !refusesPuzzle(exchange)
	}
	return false
}
