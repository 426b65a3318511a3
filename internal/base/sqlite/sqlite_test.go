package sqlite_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

const (
	first    = "CREATE TABLE things (name TEXT);"
	additive = "ALTER TABLE things ADD COLUMN size INTEGER NOT NULL DEFAULT 7;"
	breaking = "UPDATE things SET name = upper(name);\nPRAGMA user_version = 2;"
	// endless writes enough to spill into the log, and then never finishes.
	endless = additive + "\nCREATE TABLE big AS SELECT zeroblob(8000000);\n" +
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n;"
)

func steps(statements ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, sql := range statements {
		name := fmt.Sprintf("migrations/%04d_step.sql", i+1)
		files[name] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + sql + "\n")}
	}
	return files
}

// stored returns a closed database at the first version, with one row.
func stored(t *testing.T) (path string) {
	path = filepath.Join(t.TempDir(), "odd ?#% name", "test.db")
	db := Must(sqlite.Open(t.Context(), path, steps(first)))
	OK(t, db.Exec(t.Context(), "INSERT INTO things VALUES ('a')"))
	OK(t, db.Close())
	return path
}

func open(t *testing.T, path string, statements ...string) *sqlite.DB {
	db := Must(sqlite.Open(t.Context(), path, steps(statements...)))
	t.Cleanup(func() { OK(t, db.Close()) })
	return db
}

func query(t *testing.T, db *sqlite.DB, sql string) (value string) {
	OK(t, db.Read(t.Context(), func(c *sqlite.Conn) error { return c.Row(sql).Scan(&value) }))
	return value
}

func TestCommitsAreDurable(t *testing.T) {
	db := open(t, stored(t), first)
	Equal(t, "journal and sync", query(t, db, "PRAGMA journal_mode")+query(t, db, "PRAGMA synchronous"), "wal2")
}

func TestManyOpenAtOnce(t *testing.T) {
	for _, path := range []string{filepath.Join(t.TempDir(), "new.db"), stored(t)} {
		var openers sync.WaitGroup
		for range 8 {
			openers.Go(func() {
				db := open(t, path, first, additive)
				OK(t, db.Exec(t.Context(), "INSERT INTO things VALUES ('b', 1)"))
			})
		}
		openers.Wait()
		Equal(t, "rows", query(t, open(t, path, first, additive), "SELECT count(*) FROM things WHERE size = 1"), "8")
	}
}

func TestOlderBinaryWorksAfterAnAdditiveStep(t *testing.T) {
	path := stored(t)
	newer := open(t, path, first, additive)
	OK(t, open(t, path, first).Exec(t.Context(), "INSERT INTO things (name) VALUES ('b')"))
	Equal(t, "sizes", query(t, newer, "SELECT sum(size) FROM things"), "14")
}

func TestOlderBinaryRefusesBeforeWriting(t *testing.T) {
	path := stored(t)
	running := Must(sqlite.Open(t.Context(), path, steps(first)))
	OK(t, Must(sqlite.Open(t.Context(), path, steps(first, breaking))).Close())
	Fails(t, running.Exec(t.Context(), "DELETE FROM things"), "needs a newer miniwatch")
	OK(t, running.Close())

	before := Must(os.ReadFile(path))
	_, err := sqlite.Open(t.Context(), path, steps(first))
	Fails(t, err, path, "needs a newer miniwatch")
	Equal(t, "untouched", bytes.Equal(Must(os.ReadFile(path)), before), true)
}

func TestKilledMigrationLeavesNoTrace(t *testing.T) {
	if path := os.Getenv("MIGRATE_FOR_EVER"); path != "" {
		Must(sqlite.Open(t.Context(), path, steps(first, endless)))
	}
	path := stored(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "MIGRATE_FOR_EVER="+path)
	OK(t, child.Start())
	Eventually(t, "the migration to write", func() bool {
		info, err := os.Stat(path + "-wal")
		return err == nil && info.Size() > 1<<20
	})
	OK(t, child.Process.Kill())
	_ = child.Wait()
	Equal(t, "size", query(t, open(t, path, first, additive), "SELECT size FROM things"), "7")
}

func TestFullDiskIsAClearError(t *testing.T) {
	db := open(t, stored(t), first)
	query(t, db, "PRAGMA max_page_count = 8")
	err := db.Exec(t.Context(), "INSERT INTO things VALUES (zeroblob(100000))")
	Fails(t, err, db.Path(), "disk is full", "not saved")
	OK(t, db.Exec(t.Context(), "INSERT INTO things VALUES ('b')"))
	Equal(t, "rows", query(t, db, "SELECT count(*) FROM things"), "2")
}

func causeOf(t *testing.T, err error) miniwatch.StorageCause {
	t.Helper()
	failure, ok := errors.AsType[*miniwatch.StorageError](err)
	if !ok {
		t.Fatalf("got %v, want a storage error", err)
	}
	return failure.Cause
}

func TestOnlyCorruptionIsCalledDamage(t *testing.T) {
	db := open(t, stored(t), first)
	Equal(t, "a bad query", causeOf(t, db.Exec(t.Context(), "DELETE FROM nothing_at_all")), miniwatch.QueryFailed)

	for name, content := range map[string]string{"an empty file": "", "text": "These are not the pages you want."} {
		path := stored(t)
		OK(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := sqlite.Open(t.Context(), path, steps(first))
		Equal(t, name, causeOf(t, err), miniwatch.Damaged)
	}
}

func TestNoWriteToAFileThatLeftItsPath(t *testing.T) {
	for name, swap := range map[string]func(path string) error{
		"folder deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"file replaced":  func(path string) error { return os.Rename(stored(t), path) },
		"log deleted":    func(path string) error { return os.Remove(path + "-wal") },
	} {
		db := open(t, stored(t), first)
		OK(t, swap(db.Path()))
		Equal(t, name, causeOf(t, db.Exec(t.Context(), "INSERT INTO things VALUES ('b')")), miniwatch.Replaced)
	}
}

func TestASwapLeavesBothFilesWhole(t *testing.T) {
	path := stored(t)
	db := open(t, path, first)
	OK(t, db.Exec(t.Context(), "INSERT INTO things VALUES ('only in the log')"))
	OK(t, os.Rename(path, path+".old"))
	OK(t, os.Rename(stored(t), path))
	OK(t, db.Close())

	Equal(t, "rows of the old file", query(t, open(t, path+".old", first), "SELECT count(*) FROM things"), "2")
	Equal(t, "rows of the new file", query(t, open(t, path, first), "SELECT count(*) FROM things"), "1")
}

func TestANilOrClosedDatabaseGivesAnError(t *testing.T) {
	closed := open(t, stored(t), first)
	OK(t, closed.Close())
	for _, db := range []*sqlite.DB{nil, closed} {
		Fails(t, db.Exec(t.Context(), "DELETE FROM things"), "not open")
	}
}

// The largest file that submit takes can keep the lock for longer than SQLite waits at a time.
func TestAWriteOutwaitsALongOne(t *testing.T) {
	t.Parallel()
	path := stored(t)
	long, short := open(t, path, first), open(t, path, first)
	var waiting sync.WaitGroup
	OK(t, long.Write(t.Context(), func(*sqlite.Conn) error {
		waiting.Go(func() { OK(t, short.Exec(t.Context(), "INSERT INTO things VALUES ('b')")) })
		time.Sleep(time.Duration(Size(100, 32_000)) * time.Millisecond)
		return nil
	}))
	waiting.Wait()
}
