package outbox

import (
	"context"
	"sync/atomic"
)

// Queue is a named queue of payloads that encode as JSON. It is safe for concurrent use.
type Queue[T any] struct {
	store     *Store
	name      string
	version   int
	migrator  Migrator
	wake      chan struct{}
	lastFlush atomic.Int64 // when it began, in microseconds
}

// NewQueue returns the queue of that name in store. If store is not open, the
// queue's methods return an error.
func NewQueue[T any](store *Store, name string) *Queue[T] {
	q := &Queue[T]{store: store, name: name, wake: make(chan struct{}, 1)}
	q.version, q.migrator = versionOf[T]()
	if store.isOpen() {
		store.setType(name, payloadType{version: q.version, check: q.checkPayload})
	}
	return q
}

// checkCall returns an error for a call that cannot work.
func (q *Queue[T]) checkCall(ctx context.Context) error {
	if q == nil || !q.store.isOpen() {
		return errNoStore
	}
	if ctx == nil {
		return errNoContext
	}
	return nil
}

// nudge ends a [Queue.Wait], or the next one.
func (q *Queue[T]) nudge() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *Queue[T]) ranker(w writer) ranker {
	return ranker{writer: w, version: q.version}
}
