// Package state keeps the small values that let one process show what another
// has done, such as a daemon's settings. All of them are made again if lost,
// so backups leave them out.
package state

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

// filesOfVersion1 gives the key for each file that miniwatch 0.1 kept a value in.
var filesOfVersion1 = map[string]string{
	"daemon.json":       "daemon/crosshare",
	"github.json":       "github/crosshare",
	"housekeeping.json": "housekeeping",
}

// Store is the values of one data directory.
type Store struct{ db *sqlite.DB }

// Open opens dir/state.db, creating it if there is none.
func Open(ctx context.Context, dir string) (*Store, error) {
	db, err := sqlite.Open(ctx, filepath.Join(dir, "state.db"), migrations)
	if err != nil {
		return nil, err
	}
	store := &Store{db: db}
	for file, key := range filesOfVersion1 {
		if err := store.takeOver(ctx, filepath.Join(dir, file), key); err != nil {
			_ = db.Close()
			return nil, err
		}
	}
	return store, nil
}

// takeOver moves a file's value into the database, if the file is there.
func (s *Store) takeOver(ctx context.Context, path, key string) error {
	doc, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if json.Valid(doc) {
		if err := s.save(ctx, key, doc); err != nil {
			return err
		}
	}
	return os.RemoveAll(path) // another process may have been first
}

func (s *Store) save(ctx context.Context, key string, doc []byte) error {
	return s.db.Exec(ctx, "REPLACE INTO state (key, doc) VALUES (?, ?)", key, doc)
}

// Ping checks that the file is in its place and answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.db.Snapshot(ctx, func(c *sqlite.Conn) error {
		var values int
		return c.Row("SELECT count(*) FROM state").Scan(&values)
	})
}

// Close closes the file.
func (s *Store) Close() error { return s.db.Close() }

// Value is the value under one key.
type Value[T any] struct {
	Store *lazy.Store[*Store]
	Key   string
}

// Load returns the value. It is zero if none was saved, and on an error.
func (v Value[T]) Load(ctx context.Context) (T, error) {
	var value T
	store, err := v.Store.Get(ctx)
	if err != nil {
		return value, err
	}
	err = store.db.Read(ctx, func(c *sqlite.Conn) error {
		var doc []byte
		found, err := sqlite.Found(c.Row("SELECT doc FROM state WHERE key = ?", v.Key).Scan(&doc))
		if err != nil || !found {
			return err
		}
		if err := json.Unmarshal(doc, &value); err != nil {
			return store.db.Damaged(err)
		}
		return nil
	})
	return value, err
}

// Save replaces the value.
func (v Value[T]) Save(ctx context.Context, value T) error {
	store, err := v.Store.Get(ctx)
	if err != nil {
		return err
	}
	doc, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return store.save(ctx, v.Key, doc)
}
