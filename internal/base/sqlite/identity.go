package sqlite

import (
	"errors"
	"io/fs"
	"os"

	"github.com/miniwatch/miniwatch"
)

// identity remembers which files a database was opened on. Unix lets a process
// go on writing to a file that was deleted, and nobody would see those writes.
type identity struct {
	file fs.FileInfo
	log  fs.FileInfo // the write-ahead log, which lives as long as we have a connection
}

func (db *DB) logPath() string { return db.path + "-wal" }

// rememberFiles needs an open connection that has read something.
func (db *DB) rememberFiles() error {
	file, err := os.Stat(db.path)
	if err != nil {
		return err
	}
	// There is no log if a person's own tool took the file out of WAL mode.
	log, err := os.Stat(db.logPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	db.opened = identity{file: file, log: log}
	return nil
}

// checkFiles fails unless the files that we have open are still at their paths.
func (db *DB) checkFiles() error {
	if !isAt(db.path, db.opened.file) {
		return db.replaced("the file that we have open is no longer there")
	}
	if db.opened.log != nil && !isAt(db.logPath(), db.opened.log) {
		return db.replaced("its -wal file is no longer there")
	}
	return nil
}

func (db *DB) replaced(detail string) error {
	return &miniwatch.StorageError{Path: db.path, Cause: miniwatch.Replaced, Err: errors.New(detail)}
}

func isAt(path string, opened fs.FileInfo) bool {
	found, err := os.Stat(path)
	return err == nil && os.SameFile(found, opened)
}

// emptyLog moves the log's content into the file that it belongs to. After a
// swap that makes the old file whole, and keeps SQLite from replaying the old
// file's log into the new one.
func emptyLog(c *Conn) {
	var busy, frames, moved int
	// If this fails, the log is left as it was, which is all that we could do anyway.
	_ = c.Row("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
}

// requireFiles is checkFiles for a caller that has a connection outside any transaction.
func (db *DB) requireFiles(c *Conn) error {
	err := db.checkFiles()
	if err != nil {
		db.swapped.Do(func() { emptyLog(c) })
	}
	return err
}
