package outbox

import (
	"context"
	"runtime"
	"sync"
)

// committer lets the callers who submit at the same time share one commit, and so one sync of the disk.
type committer struct {
	turn chan struct{} // held by the caller who is committing for all

	mu      sync.Mutex
	waiting []*submission
}

// submission is one call's rows, waiting for a commit.
type submission struct {
	rows []*row
	done chan error
}

func (c *committer) join(rows []*row) *submission {
	own := &submission{rows: rows, done: make(chan error, 1)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = append(c.waiting, own)
	return own
}

func (c *committer) takeWaiting() []*submission {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiting := c.waiting
	c.waiting = nil
	return waiting
}

// submit stores rows, and leaves in each the entry that then stands for it.
func (s *Store) submit(ctx context.Context, rows []*row) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	own := s.commits.join(rows)
	select {
	case err := <-own.done:
		return err
	case s.commits.turn <- struct{}{}:
	}
	defer func() { <-s.commits.turn }()

	committedAlready := len(own.done) > 0
	if !committedAlready {
		// The commit is the others' too, so our context must not end it.
		s.commitWaiting(context.WithoutCancel(ctx))
	}
	return <-own.done
}

func (s *Store) commitWaiting(ctx context.Context) {
	runtime.Gosched() // lets those whom the last commit released join this one
	submissions := s.commits.takeWaiting()
	var rows []*row
	for _, submission := range submissions {
		rows = append(rows, submission.rows...)
	}
	err := s.write(ctx, func(w writer) error { return w.addAll(rows) })
	for _, submission := range submissions {
		submission.done <- err
	}
}
