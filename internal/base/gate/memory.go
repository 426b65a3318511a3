package gate

import (
	"context"
	"sync"
	"time"
)

// Memory is the gate of a client that has no archive. It keeps a Retry-After.
// It keeps no 403, since it would have no way to end one.
type Memory struct {
	mu    sync.Mutex
	queue Queue
	hold  *Hold
}

// Turn implements [Gate].
func (m *Memory) Turn(_ context.Context, pace time.Duration) (time.Duration, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	wait, joined := m.queue.Join(time.Now(), pace)
	if !joined {
		return 0, ErrFull
	}
	return wait, nil
}

// Current implements [Gate].
func (m *Memory) Current(_ context.Context, _ string, now time.Time) (*Hold, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.hold != nil && !m.hold.InForce(now) {
		m.hold = nil
	}
	return m.hold, nil
}

// Place implements [Gate].
func (m *Memory) Place(_ context.Context, hold Hold) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !hold.RetryAt.IsZero() {
		m.hold = &hold
	}
	return nil
}

// Lift implements [Gate]. A Retry-After ends by itself.
func (m *Memory) Lift(context.Context, time.Time) error { return nil }
