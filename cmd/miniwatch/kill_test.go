//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

// writer posts one player's results to a daemon, and remembers those that it acknowledged.
type writer struct {
	player string
	today  time.Time
	random *rand.Rand
	sent   int
	// acknowledged holds solving times, which tell the submissions apart.
	acknowledged []int64
	// successes counts them for a reader in another goroutine.
	successes atomic.Int64
}

func (w *writer) postUntil(dead <-chan struct{}, daemon *process) {
	for {
		select {
		case <-dead:
			return
		case <-time.After(time.Millisecond):
		}
		if url := daemon.after("url="); url != "" {
			w.post(url)
		}
	}
}

// post sends a result for one of five puzzles, a little out of order.
func (w *writer) post(url string) {
	w.sent++
	elapsed := 3000 + w.sent
	day := w.today.AddDate(0, 0, -1-w.random.IntN(5))
	completedAt := day.Add(time.Duration(w.sent+w.random.IntN(20)) * time.Second)
	body := apptest.Body(day, completedAt, elapsed)

	resp, err := http.Post(url+"/v1/results?player="+w.player, "", strings.NewReader(body))
	if err != nil {
		return // the daemon was killed
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusAccepted {
		w.acknowledged = append(w.acknowledged, int64(elapsed))
		w.successes.Add(1)
	}
}

// check wants each acknowledged result in stored, and each puzzle's latest on the server.
func (w *writer) check(t *testing.T, stored []app.Entry, server *fixtures.Boards) {
	kept := map[int64]bool{}
	winners := map[string]boards.Result{}
	for _, entry := range stored {
		if entry.Player != w.player {
			continue
		}
		result := Decode[boards.Result](entry.Body)
		kept[result.ElapsedMs] = true
		if !result.CompletedAt.Before(winners[result.SourcePuzzleID].CompletedAt) {
			winners[result.SourcePuzzleID] = result
		}
	}
	for _, elapsed := range w.acknowledged {
		Equal(t, fmt.Sprint(w.player, "'s acknowledged result ", elapsed, " is kept"), kept[elapsed], true)
	}
	for id, winner := range winners {
		Equal(t, w.player+"'s "+id+" on the server", int64(server.Results(w.player)[id].ElapsedMs), winner.ElapsedMs)
	}
}

func TestKillNineLosesNothing(t *testing.T) {
	t.Parallel()
	kills := Size(15, 200)
	random := rand.New(rand.NewPCG(9, 9))
	today := time.Now().UTC().Truncate(24 * time.Hour)
	serverClock := NewClock(today.Format(time.RFC3339))
	w := newWorld(t.Cleanup, t.TempDir(), serverClock.Now)

	var writers []*writer
	for n := range uint64(4) {
		player := fmt.Sprint("p", n)
		login := w.command("boards", "login", "--player", player)
		login.Stdin = strings.NewReader(w.boards.AddPlayer(player, true))
		OK(t, login.Run())
		writers = append(writers, &writer{player: player, today: today, random: rand.New(rand.NewPCG(n, 0))})
	}
	// Each round starts a new minute for both rate limits, so that sends are under way when it ends.
	newMinute := func() {
		serverClock.Advance(time.Minute)
		OK(t, os.RemoveAll(filepath.Join(w.dir, "data", "boards", "boards.db")))
	}

	for range kills {
		newMinute()
		before := writers[0].successes.Load()
		daemon := w.start(t, "serve")
		dead := make(chan struct{})
		var load sync.WaitGroup
		for _, writer := range writers {
			load.Go(func() { writer.postUntil(dead, daemon) })
		}
		if random.IntN(10) > 0 { // the rest die while starting
			Eventually(t, "the load to begin", func() bool { return writers[0].successes.Load() > before+1 })
		}
		time.Sleep(time.Duration(random.IntN(40_000)) * time.Microsecond)
		daemon.kill()
		close(dead)
		load.Wait()
	}

	newMinute()
	w.run(t, 0, "outbox", "flush")
	stored := Decode[app.Entries](w.run(t, 0, "outbox", "list", "--all", "--json")).Entries
	total := 0
	for _, writer := range writers {
		writer.check(t, stored, w.boards)
		total += len(writer.acknowledged)
	}
	t.Logf("%d kills, %d acknowledged results, %d requests to the server", kills, total, len(w.boards.TakeRequests()))
	Equal(t, "the load was real", total > kills, true)
}

func TestFullDiskAcknowledgesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	w.run(t, 0, "submit", "today", "--time", "91", "--queue-only")
	var file strings.Builder
	for i := range 2000 {
		file.WriteString(apptest.Body(time.Now(), time.Now(), 3000+i))
	}
	// A limit on file size makes writes fail as a full disk does.
	limited := exec.Command("sh", "-c", `ulimit -f 256; exec miniwatch submit --file - --queue-only --json`)
	limited.Env = w.env
	limited.Stdin = strings.NewReader(file.String())
	output, err := limited.Output()
	Fails(t, err, "exit status 1")
	Contains(t, string(output), `{"error":{"kind":"storage"`, "outbox.db", "disk is full")
	Equal(t, "entries", len(Decode[app.Entries](w.run(t, 0, "outbox", "list", "--json")).Entries), 1)
}
