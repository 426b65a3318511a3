// Package boards delivers solve results to Crosscue's Challenge Boards through
// an [outbox.Queue], and keeps each player's credentials and standings.
//
//	client, err := boards.New(store, boards.Config{Dir: dir, URL: url})
//	client.Login(ctx, "me", token)
//	client.Submit(ctx, "me", result) // on disk, with no network
//	client.Flush(ctx)                // now, and whenever you like
//
// The server answers 202 whether or not it stored a result, and keeps whichever
// result for a puzzle arrives last. So only "accepted": true counts as
// delivery, and an older completion is never sent after a newer.
//
// A player is a local name for an identity. Its credentials go only to the
// address that they were given for, and are never restored unasked.
package boards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// QueueName is the queue that results wait in.
const QueueName = "results"

// Registry knows which mini belongs to which day, with no network.
// The archive is one.
type Registry interface {
	// MiniOn returns "" for a date that it does not know.
	MiniOn(ctx context.Context, date puzzle.Date) (id, title string, err error)
	// DateOf returns the zero Date for an id that it does not know.
	DateOf(ctx context.Context, id string) (puzzle.Date, error)
}

// Config sets up a [Client].
type Config struct {
	// Dir holds credentials and standings. It is required.
	Dir string
	// URL is the server. If empty, each player uses the one they last joined or logged in at.
	URL string
	// ClientHeader is sent as X-Crosscue-Client. An app that embeds this package
	// sets its own "platform/X.Y.Z"; the default is miniwatch's.
	ClientHeader string
	// Registry, if set, checks ids against dates and finds the id for a date.
	Registry Registry
	// Transport defaults to [http.DefaultTransport].
	Transport http.RoundTripper
	// Now defaults to [time.Now].
	Now func() time.Time
}

// Client queues and delivers results. It is safe for concurrent use.
type Client struct {
	config Config
	queue  *outbox.Queue[Result]
	http   *http.Client
}

// New returns a client whose results wait in store. It makes no request.
func New(store *outbox.Store, config Config) (*Client, error) {
	if config.Dir == "" {
		return nil, errors.New("boards: Config.Dir is required")
	}
	if config.URL != "" {
		root, err := httpx.ParseRoot(config.URL)
		if err != nil {
			return nil, fmt.Errorf("the Boards address: %w", err)
		}
		config.URL = root.String()
	}
	config.ClientHeader = cmp.Or(config.ClientHeader, runtime.GOOS+"/"+version.Bare())
	if config.Now == nil {
		config.Now = time.Now
	}
	return &Client{config: config, queue: outbox.NewQueue[Result](store, QueueName), http: &http.Client{
		Transport: config.Transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Queue returns the queue, for listing, requeueing and dropping. An entry's
// Group is its player.
func (c *Client) Queue() *outbox.Queue[Result] { return c.queue }
