package sqlite

import (
	"errors"
	"io/fs"
	"syscall"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// errNotOpen is what a store's zero value, or a closed store, gives in place of a panic.
var errNotOpen = fail.Usage("the store is not open; get one from its package's Open function")

// Damaged reports that db holds something that miniwatch cannot have written.
func (db *DB) Damaged(err error) error {
	return &miniwatch.StorageError{Path: db.path, Cause: miniwatch.Damaged, Err: err}
}

// explain turns SQLite's own errors into storage errors, and leaves others alone.
func explain(path string, err error) error {
	failure, fromSQLite := errors.AsType[*driver.Error](err)
	if !fromSQLite || errors.Is(err, miniwatch.Storage) {
		return err
	}
	return &miniwatch.StorageError{Path: path, Cause: causeOf(failure), Err: err}
}

func isBusy(err error) bool {
	failure, fromSQLite := errors.AsType[*driver.Error](err)
	return fromSQLite && causeOf(failure) == miniwatch.Locked
}

func causeOf(failure *driver.Error) miniwatch.StorageCause {
	const primaryCode = 0xff // the higher bits only add detail
	switch failure.Code() & primaryCode {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		return miniwatch.Damaged
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return miniwatch.DiskFull
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
		return miniwatch.Unwritable
	case codes.SQLITE_BUSY:
		return miniwatch.Locked
	default:
		return miniwatch.QueryFailed
	}
}

// explainSetup is explain for creating and migrating, which also use plain files.
func explainSetup(path string, err error) error {
	_, fromFileSystem := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return &miniwatch.StorageError{Path: path, Cause: miniwatch.DiskFull, Err: err}
	case fromFileSystem:
		return &miniwatch.StorageError{Path: path, Cause: miniwatch.Unwritable, Err: err}
	default:
		return explain(path, err)
	}
}
