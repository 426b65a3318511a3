package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
)

// Open opens the database at path, creating it if there is none, and applies
// the steps in migrations/*.sql of files that it lacks.
//
// A step that older code would misread must run "PRAGMA user_version = N" with
// its own number. Binaries that know fewer than N steps then refuse the file.
func Open(ctx context.Context, path string, files fs.FS) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	migrations, err := fs.Sub(files, "migrations")
	if err != nil {
		return nil, err
	}
	steps, err := fs.Glob(migrations, "*.sql")
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil {
		if err := create(ctx, path, migrations); err != nil {
			return nil, explainSetup(path, err)
		}
	}

	source, err := connect(path, "FULL")
	if err != nil {
		return nil, err
	}
	source.SetMaxIdleConns(0) // we keep our own
	db := &DB{
		path:    path,
		version: len(steps),
		source:  source,
		slots:   make(chan struct{}, maxConns),
		writer:  make(chan struct{}, 1),
	}
	if err := db.prepare(ctx, migrations); err != nil {
		_ = db.Close()
		return nil, explainSetup(path, err)
	}
	return db, nil
}

// create builds the file under another name, so that whatever is found at path
// was once whole, and an empty file there is damage, not a first start.
func create(ctx context.Context, path string, migrations fs.FS) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	unlock, err := disk.Lock(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err // nil if another process made it while we waited
	}

	temp := path + ".new"
	// SQLite would replay another file's leftover log into the new one.
	for _, leftover := range []string{temp + "-journal", temp + "-wal", path + "-wal", path + "-shm"} {
		_ = os.Remove(leftover)
	}
	defer os.Remove(temp)
	if err := build(ctx, temp, migrations); err != nil {
		return err
	}
	built, err := os.ReadFile(temp)
	if err != nil {
		return err
	}
	return disk.Create(path, 0o600, disk.Bytes(built))
}

// build writes a new database without syncing, which is left to the copy that is published.
func build(ctx context.Context, path string, migrations fs.FS) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	source, err := connect(path, "OFF")
	if err != nil {
		return err
	}
	defer source.Close()
	if err := migrate(ctx, source, migrations); err != nil {
		return err
	}
	if _, err := source.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return source.Close()
}

// prepare brings the file up to date, and leaves one connection open on it.
func (db *DB) prepare(ctx context.Context, migrations fs.FS) error {
	applied, err := db.appliedSteps(ctx)
	if err != nil {
		return err
	}
	if applied < db.version {
		if err := db.upgrade(ctx, migrations); err != nil {
			return err
		}
		if err := db.Read(ctx, db.checkReader); err != nil {
			return err
		}
	}
	return db.rememberFiles()
}

func (db *DB) appliedSteps(ctx context.Context) (applied int, err error) {
	err = db.Read(ctx, func(c *Conn) error {
		if err := db.checkReader(c); err != nil {
			return err
		}
		var isOurs bool
		err := c.Row("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'goose_db_version')").Scan(&isOurs)
		if err != nil {
			return err
		}
		if !isOurs {
			return db.Damaged(errors.New("it is empty, or another program's database"))
		}
		return c.Row("SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&applied)
	})
	return applied, err
}

func (db *DB) upgrade(ctx context.Context, migrations fs.FS) error {
	unlock, err := disk.Lock(ctx, db.path+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	// A connection opened before the change would prepare statements against the old schema.
	if err := db.closeIdle(); err != nil {
		return err
	}
	return migrate(ctx, db.source, migrations)
}

func migrate(ctx context.Context, source *sql.DB, migrations fs.FS) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, source, migrations, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// checkReader fails if a later miniwatch has made the file one that we would misread.
func (db *DB) checkReader(c *Conn) error {
	var minimum int
	if err := c.Row("PRAGMA user_version").Scan(&minimum); err != nil {
		return err
	}
	if minimum <= db.version {
		return nil
	}
	return &miniwatch.StorageError{
		Path:  db.path,
		Cause: miniwatch.NeedsNewer,
		Err:   fmt.Errorf("it needs schema %d, and this one knows %d", minimum, db.version),
	}
}
