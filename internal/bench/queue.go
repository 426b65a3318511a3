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

// An idSource makes the ids of results.
type idSource func() string

func (newID idSource) result() boards.Result {
	return boards.NewResult(newID(), puzzle.DateOf(time.Now()), boards.Clean, 91*time.Second, time.Now())
}

func (newID idSource) ourMessage() outbox.Message[boards.Result] {
	r := newID.result()
	return outbox.Message[boards.Result]{Key: r.SourcePuzzleID, Group: "me", At: r.CompletedAt, Payload: r}
}

func (newID idSource) theirMessage() goqite.Message {
	return goqite.Message{Body: must(json.Marshal(newID.result()))}
}

func ourQueue(backlog int, ids idSource) (*outbox.Store, *outbox.Queue[boards.Result]) {
	store := must(outbox.Open(ctx, filepath.Join(newDir(), "outbox.db"), nil))
	q := outbox.NewQueue[boards.Result](store, "q")
	for range backlog / 1000 {
		messages := make([]outbox.Message[boards.Result], 1000)
		for i := range messages {
			messages[i] = ids.ourMessage()
		}
		must(q.Enqueue(ctx, messages...))
	}
	return store, q
}

// theirQueue has our driver and durability, and the single connection that goqite's README sets.
func theirQueue(backlog int, ids idSource) (*sql.DB, *goqite.Queue) {
	const settings = "?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
	db := must(sql.Open("sqlite", filepath.Join(newDir(), "goqite.db")+settings))
	db.SetMaxOpenConns(1)

	module := must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "maragu.dev/goqite").Output())
	schema := must(os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "schema_sqlite.sql")))
	must(db.Exec(string(schema)))
	must(db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO goqite (queue, body) SELECT 'q', ? FROM n`, backlog, ids.theirMessage().Body))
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
	for _, backlog := range []int{1000, 100_000} {
		enqueueing{writers: 64, total: 6400, backlog: backlog, keys: "ascending", ids: ascendingID}.compare()
	}
	for _, backlog := range []int{1000, 100_000} {
		enqueueing{writers: 64, total: 6400, backlog: backlog, keys: "random", ids: randomID}.compare()
	}
	enqueueing{writers: 1, total: 1000, backlog: 1000, keys: "random", ids: randomID}.compare()

	ratio, ours, theirs := compare(3, ourDrain, theirDrain)
	row("Drain ÷ goqite: backlog 100000", ratio, "%.0f/s against %.0f/s", ours, theirs)
}

// enqueueing is a load on a queue that has a backlog already.
type enqueueing struct {
	writers, total, backlog int
	keys                    string
	ids                     idSource
}

func (e enqueueing) compare() {
	var p99s []float64
	ourRate := func() float64 {
		store, q := ourQueue(e.backlog, e.ids)
		defer store.Close()
		rate, p99 := load(e.writers, e.total, func() { must(q.Enqueue(ctx, e.ids.ourMessage())) })
		p99s = append(p99s, p99)
		return rate
	}
	theirRate := func() float64 {
		db, q := theirQueue(e.backlog, e.ids)
		defer db.Close()
		rate, _ := load(e.writers, e.total, func() { check(q.Send(ctx, e.ids.theirMessage())) })
		return rate
	}
	ratio, ours, theirs := compare(5, ourRate, theirRate)
	work := fmt.Sprintf("Enqueue ÷ goqite: %d writing, backlog %d, %s keys", e.writers, e.backlog, e.keys)
	row(work, ratio, "%.0f/s against %.0f/s; p99 %.1f ms", ours, theirs, median(p99s)*1000)
}

const drainBacklog = 100_000

func ourDrain() (perSecond float64) {
	store, q := ourQueue(drainBacklog, randomID)
	defer store.Close()
	deliver := func(context.Context, outbox.Entry[boards.Result]) outbox.Outcome { return outbox.Deliver() }
	delivered := 0
	elapsed := seconds(func() { delivered = must(q.Flush(ctx, deliver)) })
	return float64(delivered) / elapsed
}

// theirDrain takes only the first messages, since all of them would take over a minute.
func theirDrain() (perSecond float64) {
	const sample = 5000
	db, q := theirQueue(drainBacklog, randomID)
	defer db.Close()
	perSecond, _ = load(1, sample, func() {
		message := must(q.Receive(ctx))
		check(json.Unmarshal(message.Body, new(boards.Result)))
		check(q.Delete(ctx, message.ID))
	})
	return perSecond
}
