// Package compat holds the stored formats and the contracts' table against the code.
package compat

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	"github.com/miniwatch/miniwatch/internal/base/backup"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/issuer"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

var writeGolden = flag.String("golden", "", "write today's formats to this new folder of testdata")

var migrationFolders = map[string]string{"archive.db": "scraper/archive", "outbox.db": "outbox", "canary.db": "canary"}

func migrationsOf(database string) []string {
	return Must(filepath.Glob(filepath.Join(Root(), migrationFolders[database], "migrations", "*.sql")))
}

// manifest lists each migration with its digest.
func manifest() (lines []string) {
	for database := range migrationFolders {
		for _, path := range migrationsOf(database) {
			lines = append(lines, fmt.Sprintf("%x %s %s", sha256.Sum256(Must(os.ReadFile(path))), database, filepath.Base(path)))
		}
	}
	slices.Sort(lines)
	return lines
}

func goldens() []string { return Must(filepath.Glob(filepath.Join("testdata", "v*"))) }

func manifestOf(golden string) []string {
	return strings.Split(strings.TrimSpace(string(Must(os.ReadFile(filepath.Join(golden, "migrations.txt"))))), "\n")
}

func TestWriteGolden(t *testing.T) {
	if *writeGolden == "" {
		t.Skip("run with -golden=vN after adding a migration")
	}
	ctx, dir := t.Context(), filepath.Join("testdata", *writeGolden)
	OK(t, os.Mkdir(dir, 0o777))
	w := apptest.New(t, NewClock(RecordedAt).Now)
	w.Site.Publish(Time(RecordedAt), fixtures.Awkward()["shaded"])
	a := w.Open(t)
	submit := func(when, time string) app.Entries {
		return Must(a.Results.SubmitSolve(ctx, "", app.Solve{When: when, Time: time, Completion: "clean", Offline: true}))
	}
	w.Join(t, a)
	Must(a.Puzzles.Get(ctx, app.GetRequest{Output: t.TempDir()}))
	a.Results.Deliver(ctx, submit("yesterday", "61"))
	submit("today", "62")
	submit("today", "63")
	w.Site.SetMarkup(fixtures.CardsChanged)
	w.GitHub.Break(fixtures.Fault{Status: 502})
	Must(a.Watches.Selected()[0].Check(ctx))
	Must(a.Backup.Export(ctx, filepath.Join(dir, "backup.jsonl"), false))
	OK(t, a.Close())
	for database := range migrationFolders {
		OK(t, os.WriteFile(filepath.Join(dir, database), Must(os.ReadFile(filepath.Join(w.Config.DataDir, database))), 0o666))
	}
	OK(t, os.Mkdir(filepath.Join(dir, "boards"), 0o777))
	OK(t, os.WriteFile(filepath.Join(dir, "boards", "player-me.credentials.json"),
		Must(os.ReadFile(filepath.Join(w.Config.DataDir, "boards", "player-me.credentials.json"))), 0o666))
	OK(t, os.WriteFile(filepath.Join(dir, "migrations.txt"), []byte(strings.Join(manifest(), "\n")+"\n"), 0o666))
}

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	for _, golden := range goldens() {
		for _, line := range manifestOf(golden) {
			if !slices.Contains(manifest(), line) {
				t.Errorf("a released migration was edited or removed; add a new one instead: %s", line)
			}
		}
	}
}

// So each step, once there is a later one, is tested from the version before it.
func TestEverySchemaHasAGolden(t *testing.T) {
	for database := range migrationFolders {
		for version := 1; version <= len(migrationsOf(database)); version++ {
			if !slices.ContainsFunc(goldens(), func(golden string) bool {
				return strings.Count(strings.Join(manifestOf(golden), "\n"), " "+database+" ") == version
			}) {
				t.Errorf("no golden folder has %s at version %d", database, version)
			}
		}
	}
}

func TestGoldensOpenWhole(t *testing.T) {
	for _, golden := range goldens() {
		for _, source := range []string{"databases", "backup"} {
			t.Run(filepath.Base(golden)+" "+source, func(t *testing.T) {
				w := apptest.New(t, NewClock(RecordedAt).Now)
				ctx, a := t.Context(), w.Open(t)
				if source == "databases" {
					OK(t, os.CopyFS(w.Config.DataDir, os.DirFS(golden)))
					Equal(t, "reason of a result sent with the stored token", Must(a.Results.FlushAll(ctx)).Entries[0].Reason, "unauthorized")
				} else {
					Must(a.Backup.Import(ctx, filepath.Join(golden, "backup.jsonl")))
				}
				p, _, err := a.Puzzles.Puzzle(ctx, "today", archive.Offline)
				OK(t, err)
				Equal(t, "puzzle", []any{p.Title, p.Shaded, len(p.Across)}, []any{"The shaded one", []int{3, 5, 6}, 4})
				Equal(t, "listing", len(Must(a.Puzzles.Listing(ctx, "", archive.Offline)).Entries), 15)
				Equal(t, "run", Must(a.Runs.List(ctx, "", 9)).Runs[0].Diagnosis(), "listing degraded (markup)")

				OK(t, Must(a.Results.Boards(ctx)).Login(ctx, "me", w.Boards.AddPlayer("Solver", true)))
				Must(a.Results.FlushAll(ctx))
				var results []string
				for _, e := range Must(a.Results.Outbox(ctx, true)).Entries {
					results = append(results, fmt.Sprint(e.Result.ElapsedMs, " ", e.State))
				}
				Equal(t, "results", results, []string{"61000 delivered", "62000 superseded", "63000 delivered"})
				Equal(t, "results sent", len(w.Boards.Results("Solver")), 1)
				OK(t, a.Watches.Enlist(ctx))
				Must(a.Watches.Selected()[0].Check(ctx))
				Contains(t, w.GitHub.Issues()[0].Body, "listing degraded (markup)")
			})
		}
	}
}

func TestTableMatchesTheCode(t *testing.T) {
	read := func(path string) string { return string(Must(os.ReadFile(filepath.Join(Root(), path)))) }
	api := regexp.MustCompile(`(?m)^  version: "(\d+)"`).FindStringSubmatch(read("internal/web/assets/openapi.yaml"))[1]
	want := map[string]string{
		"Result payload": fmt.Sprint(boards.Result{}.PayloadVersion()), "Alert payload": fmt.Sprint(watch.AlertVersion),
		"Credentials": fmt.Sprint(boards.CredentialsVersion), "Backup": fmt.Sprint(backup.SchemaVersion), "Widget": fmt.Sprint(app.WidgetVersion),
		"HTTP API": api, "CLI JSON": api, "Go API": version.Bare(), "Issue marker": fmt.Sprint(issuer.MarkerVersion),
	}
	for database := range migrationFolders {
		want["`"+database+"`"] = fmt.Sprint(len(migrationsOf(database)))
	}
	for contract, number := range want {
		Contains(t, read("docs/compatibility.md"), "\n| "+contract+" | "+number+" |")
	}
}

func TestImportsRunOneWay(t *testing.T) {
	for pkg, banned := range map[string]string{
		"scraper": "sqlite|go-github", "scraper/puzzle": "sqlite|go-github|net/http", "fixtures": "miniwatch/[^f]",
		"outbox": "scraper|boards", "issuer": "scraper|sqlite", "outbox/boards": "archive|goquery", "internal/app": "internal/(web|daemon)",
	} {
		list := exec.Command("go", "list", "-deps", "./"+pkg)
		list.Dir = Root()
		Equal(t, pkg+" links", regexp.MustCompile(`.*(`+banned+`).*`).FindString(string(Must(list.Output()))), "")
	}
}
