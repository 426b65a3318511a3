package scraper

import (
	"context"
	"sync"
	"time"
)

// A Gate remembers that the site has told us to stay away. By default a client
// keeps a Retry-After in memory; package archive's gate binds every process.
type Gate interface {
	// Check returns the standing order, if there is one. Until its RetryAt the
	// client waits or fails; if it has none, the client fails.
	Check(ctx context.Context) (*Error, error)
	// Close records a Retry-After or a site-wide 403.
	Close(ctx context.Context, order *Error) error
	// Open records that a request made at the given time was served.
	Open(ctx context.Context, sent time.Time) error
}

// WithGate returns a client that obeys gate, and shares c's pace.
func (c *Client) WithGate(gate Gate) *Client {
	gated := *c
	gated.gate = gate
	return &gated
}

type memoryGate struct {
	mu    sync.Mutex
	order *Error
}

func (g *memoryGate) Check(context.Context) (*Error, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.order, nil
}

func (g *memoryGate) Close(_ context.Context, order *Error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !order.RetryAt.IsZero() {
		g.order = order
	}
	return nil
}

func (g *memoryGate) Open(context.Context, time.Time) error { return nil }
