package scraper

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/gate"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Defaults and limits of a [Client].
const (
	DefaultURL  = "https://crosshare.org"
	DefaultPace = time.Second
	// NoPace, as [Config.Pace], turns pacing off for a local stand-in.
	NoPace time.Duration = -1
	// Timeout bounds one request with its retries and redirects. The wait for
	// its turn in the pace does not count.
	Timeout = 15 * time.Second
	// MaxBody is the most that is read of an answer, after decompression.
	MaxBody = 10 << 20
)

var errNoClient = fail.Usage("the client is not set up; get one from scraper.New")

// Config sets up a [Client]. The zero value is ready to use.
type Config struct {
	// BaseURL defaults to [DefaultURL].
	BaseURL string
	// Contact is an address for Crosshare to reach you at, sent in the User-Agent.
	Contact string
	// Pace is the gap between requests after a burst of 4. It defaults to [DefaultPace].
	Pace time.Duration
	// NoRetry makes one attempt a request and waits out no Retry-After, as suits
	// a Transport that answers from a recording.
	NoRetry bool
	// Transport defaults to [http.DefaultTransport].
	Transport http.RoundTripper
	// Now defaults to [time.Now].
	Now func() time.Time
}

// Client reads Crosshare. It is safe for concurrent use.
type Client struct {
	base      *url.URL
	contact   string
	pace      time.Duration
	noRetry   bool
	transport http.RoundTripper
	gate      gate.Gate
	now       func() time.Time
}

// New returns a client. It makes no request.
func New(config Config) (*Client, error) {
	base, err := httpx.ParseRoot(cmp.Or(config.BaseURL, DefaultURL))
	if err != nil {
		return nil, fail.Usage("the Crosshare address: %w", err)
	}
	if strings.ContainsFunc(config.Contact, unicode.IsControl) {
		return nil, fail.Usage("the contact %q has a control character; give an email address or a link",
			config.Contact)
	}
	return &Client{
		base:      base,
		contact:   config.Contact,
		pace:      cmp.Or(config.Pace, DefaultPace),
		noRetry:   config.NoRetry,
		transport: cmp.Or(config.Transport, http.DefaultTransport),
		gate:      &gate.Memory{},
		now:       clock.OrSystem(config.Now),
	}, nil
}

// isSetUp is false for a nil or zero Client.
func (c *Client) isSetUp() bool { return c != nil && c.base != nil }

// WithTransport returns a client whose requests go through wrap, as for
// recording them. It shares c's pace, and what c knows of the site's wishes.
func (c *Client) WithTransport(wrap func(next http.RoundTripper) http.RoundTripper) *Client {
	if !c.isSetUp() || wrap == nil {
		return c
	}
	wrapped := *c
	switch transport := wrap(c.transport).(type) {
	case nil:
		return c
	case gate.Transport:
		wrapped.gate = transport.Gate
	default:
		wrapped.transport = transport
	}
	return &wrapped
}

// BaseURL returns the site's address, with no trailing slash.
func (c *Client) BaseURL() string {
	if !c.isSetUp() {
		return ""
	}
	return c.base.String()
}

// Now returns the time on the client's clock, in UTC.
func (c *Client) Now() time.Time {
	if !c.isSetUp() {
		return time.Now().UTC()
	}
	return c.now().UTC()
}

// Today returns the UTC day on the client's clock.
func (c *Client) Today() puzzle.Date { return puzzle.DateOf(c.Now()) }

func (c *Client) userAgent() string {
	name := "miniwatch/" + version.Full()
	if c.contact == "" {
		return name
	}
	return name + " (" + c.contact + ")"
}

// Newest returns the latest mini that is not dated after today.
func (c *Client) Newest(ctx context.Context) (*puzzle.Puzzle, error) { return c.Get(ctx, Ref{}) }

// Get returns the puzzle that ref names. One named by its id has the Date that
// its own page gives, if any; only a listing makes a date canonical.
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
	if !ref.Date.IsZero() {
		return c.entryOn(ctx, ref.Date)
	}
	listing, err := c.Recent(ctx)
	if err != nil {
		return Entry{}, err
	}
	return listing.Entries[0], nil
}

func (c *Client) entryOn(ctx context.Context, date puzzle.Date) (Entry, error) {
	noMini := &Error{Kind: NotFound, Detail: minis.Missing(date.Start(), c.Now())}
	if date.After(c.Today()) {
		return Entry{}, noMini
	}
	listing, err := c.Listing(ctx, MonthOf(date))
	if err != nil {
		return Entry{}, err
	}
	for _, entry := range listing.Entries {
		if entry.Date == date {
			return entry, nil
		}
	}
	return Entry{}, noMini
}
