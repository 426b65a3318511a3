package boards_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

// standingsOfVersion1 is a file as miniwatch 0.1.0 writes it.
const standingsOfVersion1 = `{"server":"http://boards.test","week":"2026-12-07","fetchedAt":"2026-12-09T08:00:00Z",
	"boards":[{"id":"b","name":"Old Board","playerCount":1,"rankingMode":"average_time",
	"myWeekly":{"rank":1,"outOf":1,"cleanSolves":1,"avgClean":"1:31","bestClean":"1:31","totalClean":"1:31"}}]}`

func TestStandingsCarryOverFromTheirFiles(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for name, content := range map[string]string{
			"player-ann.standings.json": standingsOfVersion1,
			"player-bob.standings.json": "{damaged",
			"player-ann.record.json":    `{"runs":[{"first":"2026-12-01","days":9}],"bestMs":5000}`,
			"player-ann.writes.json":    `["2026-12-09T08:00:00Z"]`,
			"player-ann.writes.lock":    "",
		} {
			OK(t, os.WriteFile(w.path(name), []byte(content), 0o600))
		}
		want := Decode[boards.Standings]([]byte(standingsOfVersion1))
		Equal(t, "standings", Must(w.StoredStandings(t.Context(), "ann")), want)
		for _, path := range Must(filepath.Glob(w.path("player-*"))) {
			Contains(t, filepath.Base(path), ".credentials.")
		}

		w.restart()
		Equal(t, "standings after a restart", Must(w.StoredStandings(t.Context(), "ann")), want)
		Equal(t, "damaged ones", errors.Is(errorOf(w.StoredStandings(t.Context(), "bob")), boards.ErrNoStandings), true)
		Equal(t, "requests", w.requests(), 0)
	})
}

func TestDamagedCacheStopsNoResultAndIsNamed(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(file []byte){
		"all of it":     func(file []byte) { clear(file) },
		"its last page": func(file []byte) { clear(file[len(file)-4096:]) },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.solveOn(1, boards.Clean, 50)
				w.checkRecord(1, 1, 1, 50)
				var log strings.Builder
				w.config.Logger = slog.New(slog.NewTextHandler(&log, nil))
				w.restart()
				file := Must(os.ReadFile(w.path("boards.db")))
				damage(file)
				OK(t, os.WriteFile(w.path("boards.db"), file, 0o600))

				w.solveOn(0, boards.Clean, 40)
				Equal(t, "states", w.flush(), "delivered delivered")
				w.checkRecord(2, 2, 2, 40)
				Equal(t, "boards", len(Must(w.Standings(t.Context(), "ann")).Boards), 1)

				Fails(t, w.Ping(t.Context()), "boards.db is damaged")
				Equal(t, "kind", miniwatch.KindOf(w.Ping(t.Context())), miniwatch.Storage)
				Equal(t, "warnings", strings.Count(log.String(), "boards.db is damaged"), 1)
			})
		})
	}
}

func TestSubmitOpensNoCache(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.submit("ann", solve("one"))
		Equal(t, "files", Must(filepath.Glob(w.path("boards.db*"))), nil)
	})
}

// A goroutine that was left running would fail the bubble.
func TestClosingTheStoreIsEnough(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		neverClosed := Must(boards.New(w.store, w.config))
		Must(neverClosed.Standings(t.Context(), "ann"))
	})
}
