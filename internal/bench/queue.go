//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"maragu.dev/goqite"

	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// randomID is like Crosshare's ids. Each lands on another page of an index, unlike an ascendingID.
func randomID() string { return rand.Text()[:20] }

func ascendingID() string { return fmt.Sprintf("%020d", time.Now().UnixNano()) }

var newID = randomID

func result() boards.Result {
	return boards.NewResult(newID(), puzzle.DateOf(time.Now()), boards.Clean, 91*time.Second, time.Now())
}

func message() outbox.Message[boards.Result] {
	r := result()
	return outbox.Message[boards.Result]{Key: r.SourcePuzzleID, Group: "me", At: r.CompletedAt, Payload: r}
}

func ourQueue(backlog int) (*outbox.Store, *outbox.Queue[boards.Result]) {
	store := must(outbox.Open(ctx, filepath.Join(newDir(), "outbox.db"), nil))
	q := outbox.NewQueue[boards.Result](store, "q")
	for range backlog / 1000 {
		messages := make([]outbox.Message[boards.Result], 1000)
		for i := range messages {
			messages[i] = message()
		}
		must(q.Enqueue(ctx, messages...))
	}
	return store, q
}

// theirQueue has our driver and durability, and the single connection that goqite's README sets.
func theirQueue(backlog int) (*sql.DB, *goqite.Queue) {
	db := must(sql.Open("sqlite", filepath.Join(newDir(), "goqite.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"))
	db.SetMaxOpenConns(1)
	module := must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "maragu.dev/goqite").Output())
	must(db.Exec(string(must(os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "schema_sqlite.sql"))))))
	must(db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO goqite (queue, body) SELECT 'q', ? FROM n`, backlog, must(json.Marshal(result()))))
	must(db.Exec("PRAGMA wal_checkpoint(TRUNCATE)"))
	return db, goqite.New(goqite.NewOpts{DB: db, Name: "q"})
}

// load returns the rate of total calls shared among writers, and the 99th percentile of their times.
func load(writers, total int, call func()) (perSecond, p99 float64) {
	times := make([]float64, total)
	elapsed := seconds(func() {
		var running sync.WaitGroup
		for share := range slices.Chunk(times, total/writers) {
			running.Go(func() {
				for i := range share {
					share[i] = seconds(call)
				}
			})
		}
		running.Wait()
	})
	slices.Sort(times)
	return float64(total) / elapsed, times[total*99/100]
}

func queue() {
	for _, c := range []struct {
		writers, backlog, total int
		keys                    string
	}{{64, 1000, 6400, "ascending"}, {64, 100_000, 6400, "ascending"}, {64, 1000, 6400, "random"}, {64, 100_000, 6400, "random"}, {1, 1000, 1000, "random"}} {
		newID = map[string]func() string{"ascending": ascendingID, "random": randomID}[c.keys]
		var p99s []float64
		ratio, ours, theirs := compare(5, func() float64 {
			store, q := ourQueue(c.backlog)
			defer store.Close()
			rate, p99 := load(c.writers, c.total, func() { must(q.Enqueue(ctx, message())) })
			p99s = append(p99s, p99)
			return rate
		}, func() float64 {
			db, q := theirQueue(c.backlog)
			defer db.Close()
			rate, _ := load(c.writers, c.total, func() { check(q.Send(ctx, goqite.Message{Body: must(json.Marshal(result()))})) })
			return rate
		})
		row(fmt.Sprintf("Enqueue ÷ goqite: %d writing, backlog %d, %s keys", c.writers, c.backlog, c.keys), ratio, "%.0f/s against %.0f/s; p99 %.1f ms", ours, theirs, median(p99s)*1000)
	}

	const backlog, sample = 100_000, 5000
	ratio, ours, theirs := compare(3, func() float64 {
		store, q := ourQueue(backlog)
		defer store.Close()
		delivered := 0
		elapsed := seconds(func() {
			delivered = must(q.Flush(ctx, func(context.Context, outbox.Entry[boards.Result]) outbox.Outcome { return outbox.Deliver() }))
		})
		return float64(delivered) / elapsed
	}, func() float64 {
		db, q := theirQueue(backlog)
		defer db.Close()
		rate, _ := load(1, sample, func() {
			m := must(q.Receive(ctx))
			check(json.Unmarshal(m.Body, new(boards.Result)))
			check(q.Delete(ctx, m.ID))
		})
		return rate
	})
	row("Drain ÷ goqite: backlog 100000", ratio, "%.0f/s against %.0f/s", ours, theirs)
}
