package watch

import (
	"context"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// RequestGap is the least time between two checks that callers ask for.
const RequestGap = time.Minute

// Request is a check that a caller asked for. It belongs to the watch, and
// goes on if the caller leaves.
type Request struct {
	askedAt time.Time
	cancel  context.CancelFunc
	done    chan struct{}
	checked Checked
	err     error
}

// Wait returns the check's result, or ctx's error if that ends first.
func (r *Request) Wait(ctx context.Context) (Checked, error) {
	select {
	case <-r.done:
		return r.checked, r.err
	case <-ctx.Done():
		return Checked{}, ctx.Err()
	}
}

func (r *Request) underWay() bool {
	if r == nil {
		return false
	}
	select {
	case <-r.done:
		return false
	default:
		return true
	}
}

type requests struct {
	mu   sync.Mutex
	last *Request
}

func (r *requests) latest() *Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last
}

// Request starts a check, or returns the one that an earlier caller started if
// that is still under way. Within [RequestGap] of a finished one, its error
// matches [miniwatch.TooSoon].
func (w *Watch) Request() (*Request, error) {
	w.requests.mu.Lock()
	defer w.requests.mu.Unlock()
	last, now := w.requests.last, w.config.Now()
	if last.underWay() {
		return last, nil
	}
	if last != nil && !clock.Elapsed(now, last.askedAt, RequestGap) {
		return nil, fail.New(miniwatch.TooSoon, "the canary was run less than a minute ago; wait, or read its last run")
	}

	ctx, cancel := context.WithCancel(context.Background())
	request := &Request{askedAt: now, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(request.done)
		defer cancel()
		request.checked, request.err = w.Check(ctx)
	}()
	w.requests.last = request
	return request, nil
}

// Close ends a requested check that is under way.
func (w *Watch) Close() {
	if last := w.requests.latest(); last != nil {
		last.cancel()
		<-last.done
	}
}
