package scraper

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Defaults and limits of a [Client].
const (
	DefaultURL  = "https://crosshare.org"
	DefaultPace = time.Second
	// NoPace, as [Config.Pace], turns pacing off for a local stand-in.
	NoPace time.Duration = -1
	// Timeout bounds one request with its retries and redirects.
	Timeout = 15 * time.Second
	// MaxBody is the most that is read of an answer, after decompression.
	MaxBody = 10 << 20

	burst = 4
)

// Config sets up a [Client]. The zero value is ready to use.
type Config struct {
	// BaseURL defaults to [DefaultURL].
	BaseURL string
	// Contact is an address for Crosshare to reach you at, sent in the User-Agent.
	Contact string
	// Pace is the gap between requests after a burst of 4. It defaults to [DefaultPace].
	Pace time.Duration
	// Transport defaults to [http.DefaultTransport].
	Transport http.RoundTripper
	// Now defaults to [time.Now].
	Now func() time.Time
}

// Client reads Crosshare. It is safe for concurrent use.
type Client struct {
	base      *url.URL
	root      string // base as text
	userAgent string
	transport http.RoundTripper
	pace      *rate.Limiter
	gate      Gate
	now       func() time.Time
}

// New returns a client. It makes no request.
func New(config Config) (*Client, error) {
	base, err := httpx.ParseRoot(cmp.Or(config.BaseURL, DefaultURL))
	if err != nil {
		return nil, fmt.Errorf("the Crosshare address: %w", err)
	}
	if strings.ContainsFunc(config.Contact, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return nil, fmt.Errorf("the contact %q has a control character; give an email address or a link", config.Contact)
	}
	c := &Client{
		base: base, root: base.String(), userAgent: "miniwatch/" + version.Full(),
		transport: cmp.Or(config.Transport, http.DefaultTransport), now: config.Now,
		pace: rate.NewLimiter(rate.Every(cmp.Or(config.Pace, DefaultPace)), burst),
		gate: &memoryGate{},
	}
	if config.Contact != "" {
		c.userAgent += " (" + config.Contact + ")"
	}
	if c.now == nil {
		c.now = time.Now
	}
	return c, nil
}

// WithTransport returns a client whose requests go through wrap, as for
// recording them. It shares c's pace, and what c knows of the site's wishes.
func (c *Client) WithTransport(wrap func(next http.RoundTripper) http.RoundTripper) *Client {
	wrapped := *c
	wrapped.transport = wrap(c.transport)
	return &wrapped
}

// BaseURL returns the site's address, with no trailing slash.
func (c *Client) BaseURL() string { return c.root }

// Now returns the time on the client's clock.
func (c *Client) Now() time.Time { return c.now().UTC() }

// Today returns the UTC day on the client's clock.
func (c *Client) Today() puzzle.Date { return puzzle.DateOf(c.now()) }

// Newest returns the latest mini that is not dated after today.
func (c *Client) Newest(ctx context.Context) (*puzzle.Puzzle, error) { return c.Get(ctx, Ref{}) }

// Get returns the puzzle that ref names. One named by its id has no Date,
// since only a listing tells that.
func (c *Client) Get(ctx context.Context, ref Ref) (*puzzle.Puzzle, error) {
	entry, err := c.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	return c.Puzzle(ctx, entry)
}

func (c *Client) find(ctx context.Context, ref Ref) (Entry, error) {
	if ref.ID != "" {
		return Entry{ID: ref.ID, URL: ref.URL}, nil
	}
	if ref.Date.IsZero() {
		listing, err := c.Recent(ctx)
		if err != nil {
			return Entry{}, err
		}
		return listing.Entries[0], nil
	}
	if ref.Date.After(c.Today()) {
		return Entry{}, c.NoMini(ref.Date)
	}
	listing, err := c.Listing(ctx, MonthOf(ref.Date))
	if err != nil {
		return Entry{}, err
	}
	for _, entry := range listing.Entries {
		if entry.Date == ref.Date {
			return entry, nil
		}
	}
	return Entry{}, c.NoMini(ref.Date)
}

// NoMini returns the [NotFound] error for a day that has no mini.
func (c *Client) NoMini(date puzzle.Date) error {
	detail := fmt.Sprintf("Crosshare lists no mini for %s; list the month to see its days", date)
	switch today := c.Today(); {
	case date == today:
		detail = fmt.Sprintf("Crosshare has not listed the mini for today, %s, yet; try later, or ask for the newest", date)
	case date.After(today):
		detail = fmt.Sprintf("%s has not begun: it is %s in UTC", date, today)
	}
	return &Error{Kind: NotFound, Detail: detail}
}
