package outbox

import (
	"context"
	"embed"
	"errors"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

var (
	errNoStore   = fail.Usage("outbox: a queue needs a store from outbox.Open, and is made by outbox.NewQueue")
	errNoContext = fail.Usage("outbox: the context is nil; pass context.Background() if you have none")
)

// Store is a file that holds any number of queues.
type Store struct {
	db      *sqlite.DB
	now     func() time.Time
	commits committer

	mu      sync.Mutex
	types   map[string]payloadType // by queue
	closers []func() error
}

// Open opens the store at path, creating it if there is none. now is its
// clock; nil means [time.Now].
func Open(ctx context.Context, path string, now func() time.Time) (*Store, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	db, err := sqlite.Open(ctx, path, migrations)
	if err != nil {
		return nil, err
	}
	return &Store{
		db:      db,
		now:     clock.OrSystem(now),
		commits: committer{turn: make(chan struct{}, 1)},
		types:   map[string]payloadType{},
	}, nil
}

func (s *Store) isOpen() bool { return s != nil && s.db != nil }

// checkFile fails if the store's file is no longer at its path, or ctx has ended.
func (s *Store) checkFile(ctx context.Context) error {
	return s.db.Snapshot(ctx, func(*sqlite.Conn) error { return nil })
}

// OnClose has [Store.Close] call fn, for what lives as long as the store does.
func (s *Store) OnClose(fn func() error) {
	if !s.isOpen() || fn == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, fn)
}

// Close closes the file.
func (s *Store) Close() error {
	if !s.isOpen() {
		return nil
	}
	s.mu.Lock()
	closers := s.closers
	s.closers = nil
	s.mu.Unlock()

	var errs []error
	for _, fn := range closers {
		errs = append(errs, fn())
	}
	errs = append(errs, s.db.Close())
	return errors.Join(errs...)
}

// payloadType is what a store knows of the payloads of one of its queues.
type payloadType struct {
	version int
	// check is nil for a queue that this program has not made.
	check func(*row) error
}

func (s *Store) setType(queue string, payloads payloadType) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.types[queue] = payloads
}

func (s *Store) typeOf(queue string) payloadType {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.types[queue]
}
