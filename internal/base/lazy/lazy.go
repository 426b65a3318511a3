// Package lazy opens a store when it is first needed, so that damage to one
// store does not stop the use of another.
package lazy

import (
	"context"
	"errors"
	"io"
	"sync"
)

// Store is a store that may not be open yet. It is safe for concurrent use.
type Store[T io.Closer] struct {
	open func(context.Context) (T, error)

	mu     sync.Mutex
	store  T
	opened bool
	closed bool
}

// New returns a store that open will open.
func New[T io.Closer](open func(context.Context) (T, error)) *Store[T] {
	return &Store[T]{open: open}
}

// Get returns the open store. After a failure the next call tries again, so a
// daemon recovers once a damaged file has been moved away.
func (s *Store[T]) Get(ctx context.Context) (T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var none T
	if s.closed {
		return none, errors.New("miniwatch is shutting down")
	}
	if !s.opened {
		store, err := s.open(ctx)
		if err != nil {
			return none, err
		}
		s.store = store
		s.opened = true
	}
	return s.store, nil
}

// Close closes the store if it was opened.
func (s *Store[T]) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	wasOpen := s.opened && !s.closed
	s.closed = true
	if !wasOpen {
		return nil
	}
	return s.store.Close()
}
