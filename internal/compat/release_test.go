package compat

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// release holds what miniwatch 0.1.0 left behind in the middle of an incident:
// a daemon's whole data directory, a backup of it, and the open issue.
const release = "testdata/release-0.1.0"

func duringTheIncident(t *testing.T) *apptest.World {
	clock := NewClock(RecordedAt)
	w := apptest.New(t, clock.Now)
	w.GitHub.Add(Decode[fixtures.Issue](Must(os.ReadFile(filepath.Join(release, "issue.json")))))
	w.Site.SetMarkup(fixtures.CardsChanged)
	clock.Advance(time.Minute)
	return w
}

func TestADataDirectoryOfTheLastReleaseCarriesOn(t *testing.T) {
	t.Parallel()
	w := duringTheIncident(t)
	OK(t, os.CopyFS(w.Config.DataDir, os.DirFS(filepath.Join(release, "data"))))
	a := w.Open(t)

	status := Must(a.Status.Read(t.Context(), ""))
	Equal(t, "the daemon's schedule", status.Canary.Schedule, "@daily")
	Equal(t, "the open issue", status.Canary.Issue.Number, 1)
	Equal(t, "the last purge", status.Housekeeping.LastRunAt, Time(RecordedAt))
	Equal(t, "stored standings", Must(a.Results.StoredStandings(t.Context()))[0].Boards[0].MyWeekly.BestClean, "1:01")

	carryOn(t, w, a)
	for _, pattern := range []string{"*.json", "boards/*.standings.json", "boards/*.record.json"} {
		Equal(t, "files left of "+pattern, Must(filepath.Glob(filepath.Join(w.Config.DataDir, pattern))), nil)
	}
}

func TestABackupOfTheLastReleaseCarriesOn(t *testing.T) {
	t.Parallel()
	w := duringTheIncident(t)
	a := w.Open(t)
	Must(a.Backup.Import(t.Context(), filepath.Join(release, "backup.jsonl")))
	carryOn(t, w, a)
}

// carryOn finds all that was stored, delivers the result that waited, and sees the incident to its end.
func carryOn(t *testing.T, w *apptest.World, a *app.App) {
	ctx := t.Context()
	status := Must(a.Status.Read(ctx, ""))
	Equal(t, "health", status.Canary.Health, watch.Degraded)
	Equal(t, "solves", status.Solver.Solves, 2)
	Equal(t, "best time", status.Solver.BestMs, 61000)
	Equal(t, "runs", len(Must(a.Runs.List(ctx, canary.CrosshareWatch, 9)).Runs), 3)
	_, _, err := a.Puzzles.Puzzle(ctx, "today", archive.Offline)
	OK(t, err)

	OK(t, Must(a.Results.Boards(ctx)).Login(ctx, "me", w.Boards.AddPlayer("Solver", true)))
	Must(Must(a.Results.Boards(ctx)).FlushAll(ctx))
	sent := w.Boards.Results("Solver")
	Equal(t, "results sent", len(sent), 1)
	Equal(t, "today's time", sent[fixtures.Daily(Time(RecordedAt)).ID].ElapsedMs, 62000)

	apptest.Check(t, a)
	Equal(t, "issues after another failure", apptest.Issues(w.GitHub), "open+2")
	w.Site.SetMarkup(0)
	apptest.Check(t, a)
	Equal(t, "issues after the recovery", apptest.Issues(w.GitHub), "closed+3")
}
