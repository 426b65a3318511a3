package sqlite_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

const (
	first    = "CREATE TABLE things (name TEXT);"
	additive = "ALTER TABLE things ADD COLUMN size INTEGER NOT NULL DEFAULT 7;"
	breaking = "UPDATE things SET name = upper(name);\nPRAGMA user_version = 2;"
	// endless writes enough to spill into the log, and then never finishes.
	endless = additive + "\nCREATE TABLE big AS SELECT zeroblob(8000000);\nWITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n;"
)

func steps(statements ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, sql := range statements {
		files[fmt.Sprintf("migrations/%04d_step.sql", i+1)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + sql + "\n")}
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
			openers.Go(func() { OK(t, open(t, path, first, additive).Exec(t.Context(), "INSERT INTO things VALUES ('b', 1)")) })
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
	Fails(t, db.Exec(t.Context(), "INSERT INTO things VALUES (zeroblob(100000))"), db.Path(), "disk is full", "not saved")
	OK(t, db.Exec(t.Context(), "INSERT INTO things VALUES ('b')"))
	Equal(t, "rows", query(t, db, "SELECT count(*) FROM things"), "2")
}
