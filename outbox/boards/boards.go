// Package boards delivers solve results to Crosscue's Challenge Boards through
// an [outbox.Queue], and keeps each player's credentials and standings.
//
//	client, err := boards.New(store, boards.Config{Dir: dir, URL: url})
//	defer client.Close()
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
	"context"
	"log/slog"
	"net/http"
	"runtime"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/outbox"
)

// QueueName is the queue that results wait in.
const QueueName = "results"

// Config sets up a [Client].
type Config struct {
	// Dir holds the credentials, and boards.db with what can be fetched or
	// worked out again, such as standings. It is required.
	Dir string
	// URL is the server, which is not the host in an invite link. If it is
	// empty, each player uses the one that they last joined or logged in at.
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
	// Logger, if set, is warned when work goes on without boards.db.
	Logger *slog.Logger
}

// Client queues and delivers results. It is safe for concurrent use.
type Client struct {
	config   Config
	queue    *outbox.Queue[Result]
	registry LiveRegistry
	cache    *cache
	http     *http.Client
}

// New returns a client whose results wait in store. It opens no file and makes no request.
func New(store *outbox.Store, config Config) (*Client, error) {
	if store == nil {
		return nil, fail.Usage("boards: a store is required; get one from outbox.Open")
	}
	if config.Dir == "" {
		return nil, fail.Usage("boards: Config.Dir is required")
	}
	if config.URL != "" {
		root, err := httpx.ParseRoot(config.URL)
		if err != nil {
			return nil, fail.Usage("the Boards address: %w", err)
		}
		config.URL = root.String()
	}
	if config.ClientHeader == "" {
		config.ClientHeader = runtime.GOOS + "/" + version.Bare()
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	config.Now = clock.OrSystem(config.Now)

	c := &Client{
		config:   config,
		queue:    outbox.NewQueue[Result](store, QueueName),
		registry: live(config.Registry),
		http:     newHTTPClient(config.Transport),
	}
	c.cache = newCache(config, c.adoptStateFiles)
	store.OnClose(c.Close)
	return c, nil
}

// Close closes boards.db, if that was opened, and leaves the store open. Closing
// the store does it too.
func (c *Client) Close() error {
	if c.check() != nil {
		return nil
	}
	return c.cache.close()
}

// Ping returns a [miniwatch.StorageError] if boards.db cannot be opened, or has
// been found damaged. Results are queued, delivered and summed up all the same.
func (c *Client) Ping(ctx context.Context) error {
	if err := c.check(); err != nil {
		return err
	}
	return c.cache.ping(ctx)
}

// Queue returns the queue, for listing, requeueing and dropping. An entry's
// Group is its player.
func (c *Client) Queue() *outbox.Queue[Result] {
	if c == nil {
		return nil
	}
	return c.queue
}

// check keeps a nil or zero Client from causing a panic.
func (c *Client) check() error {
	if c == nil || c.queue == nil {
		return fail.Usage("boards: the client is not set up; get one from boards.New")
	}
	return nil
}

// checkPlayer is check and [PlayerName], with which each call for a player begins.
func (c *Client) checkPlayer(typed string) (player string, err error) {
	if err := c.check(); err != nil {
		return "", err
	}
	return PlayerName(typed)
}
