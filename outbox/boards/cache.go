package boards

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

const cacheFile = "boards.db"

// cache is boards.db. All that it holds can be fetched or worked out again, so
// no result ever waits on it.
type cache struct {
	path string
	db   *lazy.Store[*sqlite.DB]
	log  *slog.Logger

	damage atomic.Pointer[miniwatch.StorageError] // that a query met, after the file had opened
	warned atomic.Bool
}

// newCache opens nothing yet. adopt fills the file from any that it takes the place of.
func newCache(config Config, adopt func(context.Context, *sqlite.DB) error) *cache {
	path := filepath.Join(config.Dir, cacheFile)
	open := func(ctx context.Context) (*sqlite.DB, error) {
		db, err := sqlite.Open(ctx, path, migrations)
		if err != nil {
			return nil, err
		}
		if err := adopt(ctx, db); err != nil {
			_ = db.Close()
			return nil, err
		}
		return db, nil
	}
	return &cache{path: path, db: lazy.New(open), log: config.Logger}
}

func (s *cache) read(ctx context.Context, fn func(*sqlite.Conn) error) error {
	db, err := s.db.Get(ctx)
	if err != nil {
		return err
	}
	return s.watch(db.Snapshot(ctx, fn))
}

func (s *cache) write(ctx context.Context, fn func(*sqlite.Conn) error) error {
	db, err := s.db.Get(ctx)
	if err != nil {
		return err
	}
	return s.watch(db.Write(ctx, fn))
}

// scanJSON decodes a row's one column into what value points to.
func (s *cache) scanJSON(row sqlite.Row, value any) (found bool, err error) {
	var doc []byte
	found, err = sqlite.Found(row.Scan(&doc))
	if !found {
		return false, err
	}
	if err := json.Unmarshal(doc, value); err != nil {
		return false, &miniwatch.StorageError{Path: s.path, Cause: miniwatch.Damaged, Err: err}
	}
	return true, nil
}

// watch returns err, and remembers it for ping if it shows damage.
func (s *cache) watch(err error) error {
	failure, ok := errors.AsType[*miniwatch.StorageError](err)
	isOurs := ok && filepath.Base(failure.Path) == cacheFile // fn may have read the outbox too
	if isOurs && failure.Cause == miniwatch.Damaged {
		s.damage.Store(failure)
	}
	return err
}

func (s *cache) ping(ctx context.Context) error {
	if damage := s.damage.Load(); damage != nil {
		return damage
	}
	return s.read(ctx, func(conn *sqlite.Conn) error {
		var rows int
		return conn.Row(`SELECT (SELECT count(*) FROM standings) + (SELECT count(*) FROM records)
			+ (SELECT count(*) FROM writes)`).Scan(&rows)
	})
}

// excuse is for a caller that goes on without the cache. It names the first failure in the log.
func (s *cache) excuse(err error) {
	if !errors.Is(err, miniwatch.Storage) || s.warned.Swap(true) {
		return
	}
	s.log.Warn("results are not affected, but standings cannot be stored", "error", err)
}

func (s *cache) close() error { return s.db.Close() }
