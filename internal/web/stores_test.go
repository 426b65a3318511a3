package web

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// signs are what shows of a sound store: on the status page, in the JSON and in the metrics.
type signs struct{ page, json, metric string }

var signsOfStores = map[string]signs{
	"archive.db": {"1 puzzle stored", `"puzzles":1`, "miniwatch_archive_puzzles "},
	"outbox.db":  {"<dt>queued</dt>", `"queued":`, "miniwatch_outbox_entries{"},
	"canary.db":  {"1 run", `"lastPassAt":`, "miniwatch_canary_last_run_timestamp_seconds{"},
	"state.db":   {"housekeeping", `"purgedRuns":`, "miniwatch_housekeeping_last_run_timestamp_seconds "},
}

// damages spoil a database file: so that it cannot be opened, or only in its later pages.
var damages = map[string]func(file []byte) []byte{
	"whole": func([]byte) []byte { return bytes.Repeat([]byte("damage "), 1000) },
	"tables": func(file []byte) []byte {
		const sound = 3 * 4096 // the schema and the list of migrations
		return append(file[:sound:sound], bytes.Repeat([]byte{0xee}, len(file)-sound)...)
	},
}

// fillStores puts something in each store, and closes them.
func (s *site) fillStores() {
	ctx := s.t.Context()
	earlier := Must(app.New(s.Config))
	Must(earlier.Puzzles.Sheet(ctx, "today"))
	apptest.Check(s.t, earlier)
	Must(earlier.Results.Join(ctx, "me", s.Boards.Invite(), "Solver"))
	Must(earlier.Results.SubmitBodies(ctx, "me", bytes.NewBufferString(s.solve(0))))
	OK(s.t, earlier.Housekeeper.Purge(ctx))
	OK(s.t, earlier.Close())
}

func TestADamagedStoreIsNamedAndTheRestShows(t *testing.T) {
	t.Parallel()
	filled := newSite(t)
	filled.fillStores()
	for _, store := range []string{"archive.db", "outbox.db", "canary.db", "state.db", "boards/boards.db"} {
		for name, damage := range damages {
			t.Run(filepath.Base(store)+" "+name, func(t *testing.T) {
				t.Parallel()
				s := newSite(t)
				OK(t, os.CopyFS(s.Config.DataDir, os.DirFS(filled.Config.DataDir)))
				path := filepath.Join(s.Config.DataDir, store)
				OK(t, os.WriteFile(path, damage(Must(os.ReadFile(path))), 0o600))
				s.start(Config{})
				s.expectAllBut(filepath.Base(store))
			})
		}
	}
}

func (s *site) expectAllBut(damaged string) {
	t := s.t
	shown := signs{page: s.page(200, "/"), json: s.get("/v1/status"), metric: s.get("/metrics")}
	Contains(t, shown.page, damaged+" is damaged")
	Contains(t, shown.json, `"unreadable":["`+damaged+`"]`)
	Contains(t, shown.metric, `miniwatch_store_readable{store="`+damaged+`"} 0`)
	lacks(t, shown.page, "No board yet", "has not run")

	for store, sign := range signsOfStores {
		if store == damaged {
			lacks(t, shown.page, sign.page)
			lacks(t, shown.json, sign.json, `"puzzles":0`)
			lacks(t, shown.metric, sign.metric)
			continue
		}
		Contains(t, shown.page, sign.page)
		Contains(t, shown.json, sign.json)
		Contains(t, shown.metric, sign.metric)
	}
}
