// Package sqlite opens, migrates and queries the database files that the
// daemon and the CLI share.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"sync"
)

const maxConns = 8

// DB is one database file. The methods of a nil or closed DB return an error.
type DB struct {
	path    string
	version int // the last migration that this binary knows
	source  *sql.DB
	opened  identity
	swapped sync.Once

	slots  chan struct{} // one is held for each connection in use
	writer chan struct{} // queues this process's writers, which is fairer than SQLite's polling

	mu     sync.Mutex
	idle   []*Conn
	closed bool
}

func connect(path, synchronous string) (*sql.DB, error) {
	file := url.URL{Path: filepath.ToSlash(path)}
	return sql.Open("sqlite", "file:"+file.EscapedPath()+"?mode=rw&_txlock=immediate"+
		"&_pragma=busy_timeout(30000)&_pragma=synchronous("+synchronous+")&_pragma=fullfsync(1)")
}

// Path returns the file's absolute path.
func (db *DB) Path() string {
	if db == nil {
		return ""
	}
	return db.path
}

// Read lends fn a connection outside any transaction. It is the cheapest way
// to run one query, and does not check that the file is still at its path.
func (db *DB) Read(ctx context.Context, fn func(*Conn) error) error {
	if db == nil {
		return errNotOpen
	}
	if err := acquire(ctx, db.slots); err != nil {
		return err
	}
	defer release(db.slots)

	conn, err := db.take()
	if err != nil {
		return explain(db.path, err)
	}
	defer db.put(conn)
	return explain(db.path, fn(conn))
}

// Snapshot lends fn a connection that sees one moment of the database.
func (db *DB) Snapshot(ctx context.Context, fn func(*Conn) error) error {
	return db.Read(ctx, func(c *Conn) error {
		if err := db.requireFiles(c); err != nil {
			return err
		}
		return c.transact(ctx, "BEGIN", fn)
	})
}

// Write runs fn in a transaction. When it returns nil, that is on disk, in the
// file at the database's path.
func (db *DB) Write(ctx context.Context, fn func(*Conn) error) error {
	if db == nil {
		return errNotOpen
	}
	if err := acquire(ctx, db.writer); err != nil {
		return err
	}
	defer release(db.writer)

	return db.Read(ctx, func(c *Conn) error {
		if err := db.requireFiles(c); err != nil {
			return err
		}
		err := c.transact(ctx, "BEGIN IMMEDIATE", func(c *Conn) error {
			// A newer binary may have migrated the file since we opened it.
			if err := db.checkReader(c); err != nil {
				return err
			}
			return fn(c)
		})
		if err != nil {
			return err
		}
		// The file may have gone while we were writing.
		return db.requireFiles(c)
	})
}

// Exec writes one statement.
func (db *DB) Exec(ctx context.Context, query string, args ...any) error {
	return db.Write(ctx, func(c *Conn) error { return c.Exec(query, args...) })
}

// Close waits for calls in progress and closes the file.
func (db *DB) Close() error {
	if db == nil {
		return nil
	}
	// The writer's turn keeps two calls to Close from each holding half of the slots.
	db.writer <- struct{}{}
	defer release(db.writer)
	for range maxConns {
		db.slots <- struct{}{}
		defer release(db.slots)
	}

	db.closed = true
	if len(db.idle) > 0 && db.opened.file != nil {
		_ = db.requireFiles(db.idle[0]) // only for what it does after a swap
	}
	return errors.Join(db.closeIdle(), db.source.Close())
}

func (db *DB) closeIdle() error {
	var errs []error
	for _, conn := range db.idle {
		errs = append(errs, conn.close())
	}
	db.idle = nil
	return errors.Join(errs...)
}

func acquire(ctx context.Context, semaphore chan struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case semaphore <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func release(semaphore chan struct{}) { <-semaphore }

// take returns an idle connection, or opens one. The caller holds a slot.
func (db *DB) take() (*Conn, error) {
	if db.closed {
		return nil, errNotOpen
	}
	if conn := db.takeIdle(); conn != nil {
		return conn, nil
	}
	// A new connection would open whatever is at the path now.
	if db.opened.file != nil {
		if err := db.checkFiles(); err != nil {
			return nil, err
		}
	}
	conn, err := db.source.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	return &Conn{conn: conn, statements: map[string]*sql.Stmt{}}, nil
}

// takeIdle prefers the connection used last, whose page cache is warm.
func (db *DB) takeIdle() *Conn {
	db.mu.Lock()
	defer db.mu.Unlock()
	if len(db.idle) == 0 {
		return nil
	}
	last := len(db.idle) - 1
	conn := db.idle[last]
	db.idle = db.idle[:last]
	return conn
}

func (db *DB) put(conn *Conn) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.idle = append(db.idle, conn)
}
