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

	_ "modernc.org/sqlite" // the driver
)

const maxConns = 8

// DB is one database file.
type DB struct {
	path    string
	version int // the last migration that this binary knows
	source  *sql.DB
	slots   chan struct{}
	writer  chan struct{} // queues this process's writers, which is fairer than SQLite's polling

	mu   sync.Mutex
	idle []*Conn
}

func connect(path, synchronous string) (*sql.DB, error) {
	file := url.URL{Path: filepath.ToSlash(path)}
	return sql.Open("sqlite", "file:"+file.EscapedPath()+"?mode=rw&_txlock=immediate"+
		"&_pragma=busy_timeout(30000)&_pragma=synchronous("+synchronous+")&_pragma=fullfsync(1)")
}

// Path returns the file's absolute path.
func (db *DB) Path() string { return db.path }

// Read lends fn a connection outside any transaction.
func (db *DB) Read(ctx context.Context, fn func(*Conn) error) error {
	if err := acquire(ctx, db.slots); err != nil {
		return err
	}
	defer func() { <-db.slots }()
	conn, err := db.take()
	if err != nil {
		return explain(db.path, err)
	}
	defer db.put(conn)
	return explain(db.path, fn(conn))
}

// Snapshot lends fn a connection that sees one moment of the database.
func (db *DB) Snapshot(ctx context.Context, fn func(*Conn) error) error {
	return db.Read(ctx, func(c *Conn) error { return c.transact(ctx, "BEGIN", fn) })
}

// Write runs fn in a transaction that is on disk when Write returns nil.
func (db *DB) Write(ctx context.Context, fn func(*Conn) error) error {
	if err := acquire(ctx, db.writer); err != nil {
		return err
	}
	defer func() { <-db.writer }()
	return db.Read(ctx, func(c *Conn) error {
		return c.transact(ctx, "BEGIN IMMEDIATE", func(c *Conn) error {
			// A newer binary may have migrated the file since we opened it.
			if err := db.checkReader(c); err != nil {
				return err
			}
			return fn(c)
		})
	})
}

// Exec writes one statement.
func (db *DB) Exec(ctx context.Context, query string, args ...any) error {
	return db.Write(ctx, func(c *Conn) error { return c.Exec(query, args...) })
}

// Close waits for calls in progress and closes the file.
func (db *DB) Close() error {
	for range maxConns {
		db.slots <- struct{}{}
	}
	defer func() {
		for range maxConns {
			<-db.slots
		}
	}()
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

// take prefers the connection used last, whose page cache is warm.
func (db *DB) take() (*Conn, error) {
	db.mu.Lock()
	if last := len(db.idle) - 1; last >= 0 {
		defer db.mu.Unlock()
		conn := db.idle[last]
		db.idle = db.idle[:last]
		return conn, nil
	}
	db.mu.Unlock()
	conn, err := db.source.Conn(context.Background())
	return &Conn{conn: conn, statements: map[string]*sql.Stmt{}}, err
}

func (db *DB) put(conn *Conn) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.idle = append(db.idle, conn)
}
