package scraper

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/gate"
)

const (
	// maxWait is the longest Retry-After that a call waits out.
	maxWait = 5 * time.Second
	// briefHold is how long we stay away after a 403 that is not Crosshare's own.
	briefHold = 5 * time.Minute
)

// refusedWords are those that Crosshare refuses in a User-Agent, and that an
// honest contact address may well hold. It refuses many crawlers' names too.
var refusedWords = []string{"scraper", "scrapy", "puppeteer"}

// awaitTurn waits until a request may be sent. It fails if the site has told us
// to stay away for longer than that.
func (c *Client) awaitTurn(ctx context.Context) error {
	if err := c.awaitHold(ctx); err != nil {
		return err
	}
	if c.pace < 0 {
		return nil
	}
	wait, err := c.gate.Turn(ctx, c.pace)
	if err != nil {
		return err
	}
	if wait == 0 {
		return nil
	}
	if err := clock.Sleep(ctx, wait); err != nil {
		return err
	}
	// A request that was ahead of us may have drawn a hold.
	return c.awaitHold(ctx)
}

// awaitHold waits out a short Retry-After, and returns any other hold as an error.
func (c *Client) awaitHold(ctx context.Context) error {
	now := c.Now()
	hold, err := c.gate.Current(ctx, c.contact, now)
	if err != nil {
		return err
	}
	if hold == nil {
		return nil
	}
	wait := hold.RetryAt.Sub(now)
	if hold.RetryAt.IsZero() || wait > maxWait || c.noRetry {
		return &Error{Kind: hold.Kind, URL: hold.URL, Status: hold.Status, Detail: hold.Detail, RetryAt: hold.RetryAt}
	}
	return clock.Sleep(ctx, wait)
}

// obey tells the gate what an answer means for later requests.
func (c *Client) obey(ctx context.Context, r *response, failure *Error) error {
	if r.status < http.StatusBadRequest {
		return c.gate.Lift(ctx, r.sent)
	}
	hold := gate.Hold{
		Since:   c.Now(),
		Kind:    failure.Kind,
		URL:     failure.URL,
		Status:  failure.Status,
		Detail:  failure.Detail,
		RetryAt: failure.RetryAt,
	}
	switch {
	case !failure.RetryAt.IsZero():
		hold.Until = failure.RetryAt
	case r.isOwnRefusal():
		if refusedWord(c.contact) != "" {
			hold.Contact = c.contact
		}
	case failure.Kind == Refused && !r.isExport: // an export's 403 can be about that puzzle alone
		hold.Until = hold.Since.Add(briefHold)
	default:
		return nil
	}
	return c.gate.Place(ctx, hold)
}

// explainRefusal names the likeliest cause of a 403, and the next step.
func (c *Client) explainRefusal(r *response) string {
	if !r.isOwnRefusal() {
		return "something refused us, saying " + r.excerpt() +
			"; that is not Crosshare's own refusal, so look for a proxy or firewall on the way"
	}
	refused := "Crosshare refused us, saying " + r.excerpt()
	if word := refusedWord(c.contact); word != "" {
		return fmt.Sprintf("%s; the likely cause is the word %q in our contact address, which it refuses in any "+
			"User-Agent: set --contact to another address that reaches you", refused, word)
	}
	if c.contact != "" {
		return refused + "; it refuses a User-Agent that holds a crawler's name, so check --contact, " +
			"or else ask its maintainers before trying again"
	}
	return refused + "; ask its maintainers before trying again"
}

// refusedWord returns the word in contact that Crosshare refuses, or "".
func refusedWord(contact string) string {
	for _, word := range refusedWords {
		if strings.Contains(strings.ToLower(contact), word) {
			return word
		}
	}
	return ""
}
