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
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

func TestKillNineLosesNothing(t *testing.T) {
	t.Parallel()
	const writers = 4
	kills := Size(15, 200)
	random, day := rand.New(rand.NewPCG(9, 9)), time.Now().UTC().Truncate(24*time.Hour)
	serverClock := NewClock(day.Format(time.RFC3339))
	w := newWorld(t.Cleanup, t.TempDir(), serverClock.Now)
	for writer := range writers {
		login := w.command("boards", "login", "--player", fmt.Sprint("p", writer))
		login.Stdin = strings.NewReader(w.boards.AddPlayer(fmt.Sprint("p", writer), true))
		OK(t, login.Run())
	}
	// Each round starts a new minute for both rate limits, so that sends are under way when it ends.
	newMinute := func() {
		serverClock.Advance(time.Minute)
		for _, path := range Must(filepath.Glob(filepath.Join(w.dir, "data", "boards", "*.writes.json"))) {
			OK(t, os.Remove(path))
		}
	}

	var acknowledged [writers][]int
	var serials [writers]int
	for range kills {
		newMinute()
		daemon, dead := w.start(t, "serve"), make(chan struct{})
		var load sync.WaitGroup
		for writer := range writers {
			random := rand.New(rand.NewPCG(random.Uint64(), 0))
			load.Go(func() {
				for {
					select {
					case <-dead:
						return
					case <-time.After(time.Millisecond):
					}
					if url := daemon.after("url="); url != "" {
						serials[writer]++
						elapsed := 3000 + serials[writer] // tells the submissions apart
						body := apptest.Body(day, day.Add(time.Duration(serials[writer]+random.IntN(20))*time.Second), elapsed)
						body = strings.Replace(body, "madeUpMiniOf", fmt.Sprint("key", random.IntN(5)), 1)
						if resp, err := http.Post(fmt.Sprint(url, "/v1/results?player=p", writer), "", strings.NewReader(body)); err == nil {
							if _ = resp.Body.Close(); resp.StatusCode == http.StatusAccepted {
								acknowledged[writer] = append(acknowledged[writer], elapsed)
							}
						}
					}
				}
			})
		}
		if random.IntN(10) > 0 { // the rest die while starting
			Eventually(t, "the daemon to serve", func() bool { return daemon.after("url=") != "" })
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
	for writer, elapsed := range acknowledged {
		player, kept, winners := fmt.Sprint("p", writer), map[int]bool{}, map[string]boards.Result{}
		for _, entry := range stored {
			if result := Decode[boards.Result](entry.Body); entry.Player == player {
				if kept[int(result.ElapsedMs)] = true; !result.CompletedAt.Before(winners[result.SourcePuzzleID].CompletedAt) {
					winners[result.SourcePuzzleID] = result
				}
			}
		}
		for _, ms := range elapsed {
			Equal(t, fmt.Sprint(player, "'s acknowledged result ", ms, " is kept"), kept[ms], true)
		}
		for id, winner := range winners {
			Equal(t, player+"'s "+id+" on the server", int64(w.boards.Results(player)[id].ElapsedMs), winner.ElapsedMs)
		}
		total += len(elapsed)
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
	limited.Env, limited.Stdin = w.env, strings.NewReader(file.String())
	output, err := limited.Output()
	Fails(t, err, "exit status 1")
	Contains(t, string(output), `{"error":{"kind":"storage"`, "outbox.db", "disk is full")
	Equal(t, "entries", len(Decode[app.Entries](w.run(t, 0, "outbox", "list", "--json")).Entries), 1)
}
