package outbox

import (
	"context"
	"embed"
	"runtime"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is a file that holds any number of queues.
type Store struct {
	db     *sqlite.DB
	now    func() time.Time
	leader chan struct{} // held by the submitter who is committing for all

	mu       sync.Mutex
	waiting  []*submission
	versions map[string]int // by queue
}

// Open opens the store at path, creating it if there is none. now is its
// clock; nil means [time.Now].
func Open(ctx context.Context, path string, now func() time.Time) (*Store, error) {
	db, err := sqlite.Open(ctx, path, migrations)
	if err != nil {
		return nil, err
	}
	if now == nil {
		now = time.Now
	}
	return &Store{db: db, now: now, leader: make(chan struct{}, 1), versions: map[string]int{}}, nil
}

// Close closes the file.
func (s *Store) Close() error { return s.db.Close() }

// submission is one call's rows, waiting for a commit.
type submission struct {
	rows []row
	done chan error
}

// submit stores rows, in one commit with those of whoever else is waiting, and
// leaves in each the entry that now stands for it.
func (s *Store) submit(ctx context.Context, rows []row) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	own := &submission{rows, make(chan error, 1)}
	s.mu.Lock()
	s.waiting = append(s.waiting, own)
	s.mu.Unlock()
	select {
	case err := <-own.done:
		return err
	case s.leader <- struct{}{}:
	}
	if len(own.done) == 0 {
		runtime.Gosched() // lets those whom the last commit released join this one
		s.mu.Lock()
		batch := s.waiting
		s.waiting = nil
		s.mu.Unlock()
		// The commit is the others' too, so our context must not end it.
		err := s.db.Write(context.WithoutCancel(ctx), func(c *sqlite.Conn) error { return addAll(c, batch) })
		for _, submission := range batch {
			submission.done <- err
		}
	}
	<-s.leader
	return <-own.done
}
