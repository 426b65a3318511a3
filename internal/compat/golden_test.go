// Package compat holds the stored formats and the documented contracts against the code.
package compat

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

var writeGolden = flag.String("golden", "", "write today's formats to this new folder of testdata")

// databases gives the package that owns each file of a data directory.
var databases = map[string]string{
	"archive.db":       "scraper/archive",
	"outbox.db":        "outbox",
	"canary.db":        "canary",
	"state.db":         "internal/base/state",
	"boards/boards.db": "outbox/boards",
}

func migrationsOf(database string) []string {
	return Must(filepath.Glob(filepath.Join(Root(), databases[database], "migrations", "*.sql")))
}

// manifest lists each migration with its digest.
func manifest() (lines []string) {
	for database := range databases {
		for _, path := range migrationsOf(database) {
			digest := sha256.Sum256(Must(os.ReadFile(path)))
			lines = append(lines, fmt.Sprintf("%x %s %s", digest, database, filepath.Base(path)))
		}
	}
	slices.Sort(lines)
	return lines
}

func goldens() []string { return Must(filepath.Glob(filepath.Join("testdata", "v*"))) }

func manifestOf(golden string) string {
	return string(Must(os.ReadFile(filepath.Join(golden, "migrations.txt"))))
}

func TestWriteGolden(t *testing.T) {
	if *writeGolden == "" {
		t.Skip("run with -golden=vN after adding a migration")
	}
	golden := filepath.Join("testdata", *writeGolden)
	OK(t, os.Mkdir(golden, 0o777))
	OK(t, os.Mkdir(filepath.Join(golden, "boards"), 0o777))

	w := apptest.New(t, NewClock(RecordedAt).Now)
	a := w.Open(t)
	useEveryStore(t, w, a)
	Must(a.Backup.Export(t.Context(), filepath.Join(golden, "backup.jsonl"), false))
	OK(t, a.Close())

	for _, file := range append(slices.Collect(maps.Keys(databases)), "boards/player-me.credentials.json") {
		content := Must(os.ReadFile(filepath.Join(w.Config.DataDir, file)))
		OK(t, os.WriteFile(filepath.Join(golden, file), content, 0o666))
	}
	OK(t, os.WriteFile(filepath.Join(golden, "migrations.txt"), []byte(strings.Join(manifest(), "\n")+"\n"), 0o666))
}

// useEveryStore leaves what checkWhole looks for.
func useEveryStore(t *testing.T, w *apptest.World, a *app.App) {
	ctx := t.Context()
	submit := func(when, time string) {
		Must(a.Results.SubmitSolve(ctx, "", app.Solve{When: when, Time: time, Completion: "clean", Offline: true}))
	}
	w.Site.Publish(Time(RecordedAt), fixtures.Awkward()["shaded"])
	w.Join(t, a)
	Must(a.Puzzles.Get(ctx, app.GetRequest{Output: t.TempDir()}))
	submit("yesterday", "61")
	Must(Must(a.Results.Boards(ctx)).Flush(ctx))
	submit("today", "62")
	submit("today", "63")
	w.Site.SetMarkup(fixtures.CardsChanged)
	w.GitHub.Break(fixtures.Fault{Status: 502})
	apptest.Check(t, a)
}

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	t.Parallel()
	for _, golden := range goldens() {
		for line := range strings.Lines(manifestOf(golden)) {
			if !slices.Contains(manifest(), strings.TrimSpace(line)) {
				t.Errorf("a released migration was edited or removed; add a new one instead: %s", line)
			}
		}
	}
}

// With a golden for each version, each step is tested from the version before it.
func TestEverySchemaHasAGolden(t *testing.T) {
	t.Parallel()
	for database := range databases {
		var stored []int
		for _, golden := range goldens() {
			stored = append(stored, strings.Count(manifestOf(golden), " "+database+" "))
		}
		for version := 1; version <= len(migrationsOf(database)); version++ {
			if !slices.Contains(stored, version) {
				t.Errorf("no golden folder has %s at version %d", database, version)
			}
		}
	}
}

func TestGoldenDatabasesOpenWhole(t *testing.T) {
	t.Parallel()
	for _, golden := range goldens() {
		w := apptest.New(t, NewClock(RecordedAt).Now)
		OK(t, os.CopyFS(w.Config.DataDir, os.DirFS(golden)))
		a := w.Open(t)

		// This world's server does not know the stored token, so its refusal shows that the token was read.
		client := Must(a.Results.Boards(t.Context()))
		Must(client.FlushAll(t.Context()))
		waiting := Must(client.Queue().List(t.Context(), outbox.Filter{States: outbox.SelectPending}))
		Equal(t, golden+": reason of the waiting result", waiting[0].Reason, "unauthorized")
		checkWhole(t, w, a)
	}
}

func TestGoldenBackupsImportWhole(t *testing.T) {
	t.Parallel()
	for _, golden := range goldens() {
		w := apptest.New(t, NewClock(RecordedAt).Now)
		a := w.Open(t)
		Must(a.Backup.Import(t.Context(), filepath.Join(golden, "backup.jsonl")))
		checkWhole(t, w, a)
	}
}

func checkWhole(t *testing.T, w *apptest.World, a *app.App) {
	ctx := t.Context()
	mini, _, err := a.Puzzles.Puzzle(ctx, "today", archive.Offline)
	OK(t, err)
	Equal(t, "title", mini.Title, "The shaded one")
	Equal(t, "shading", mini.Shaded, []int{3, 5, 6})
	Equal(t, "clues", len(mini.Across), 4)
	Equal(t, "listing", len(Must(a.Puzzles.Listing(ctx, "", archive.Offline)).Entries), 15)
	Equal(t, "registry", Must(a.Puzzles.Registry.Find(ctx, "2026-12-15")).ID, mini.ID)
	Contains(t, Must(a.Runs.List(ctx, "crosshare", 9)).Runs[0].Diagnosis(), "listing degraded (markup)")

	client := Must(a.Results.Boards(ctx))
	OK(t, client.Login(ctx, "me", w.Boards.AddPlayer("Solver", true)))
	Must(client.FlushAll(ctx))
	var results []string
	for _, entry := range Must(client.Queue().List(ctx, outbox.Filter{})) {
		results = append(results, fmt.Sprint(entry.Payload.ElapsedMs, " ", entry.State))
	}
	Equal(t, "results", results, []string{"61000 delivered", "62000 superseded", "63000 delivered"})
	Equal(t, "results sent", len(w.Boards.Results("Solver")), 1)

	apptest.Check(t, a)
	Contains(t, w.GitHub.Issues()[0].Body, "listing degraded (markup)")
}
