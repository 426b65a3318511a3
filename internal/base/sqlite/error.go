package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Error is a fault of a database file, with what to do about it.
type Error struct {
	Path    string
	Problem string
	Next    string
	Err     error
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s %s (%v); %s", e.Path, e.Problem, e.Err, e.Next)
}

func (e *Error) Unwrap() error { return e.Err }

// Damaged reports that db holds something that miniwatch cannot have written.
func (db *DB) Damaged(err error) error { return damaged(db.path, err) }

func damaged(path string, err error) error {
	return &Error{path, "is damaged", "it was left as it is: move it and its -wal file away, then restore a backup with `miniwatch import`", err}
}

func unwritable(path string, err error) error {
	return &Error{path, "cannot be opened for writing", "make it and its folder writable, or choose another --data-dir", err}
}

func full(path string, err error) error {
	return &Error{path, "cannot be written, as the disk is full or failing", "the change was not saved: free some space and try again", err}
}

// explain names the file in SQLite's own errors, and leaves others alone.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if _, done := errors.AsType[*Error](err); done {
		return err
	}
	cause, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return err
	}
	switch cause.Code() & 0xff {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB, codes.SQLITE_ERROR:
		return damaged(path, err)
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return full(path, err)
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
		return unwritable(path, err)
	case codes.SQLITE_BUSY:
		return &Error{path, "is locked by another process", "try again when it has finished", err}
	}
	return fmt.Errorf("%s: %w", path, err)
}

// explainSetup is explain for creating and migrating, which also use plain files.
func explainSetup(path string, err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return full(path, err)
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return unwritable(path, err)
	}
	return explain(path, err)
}
