package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	"github.com/miniwatch/miniwatch/internal/base/backup"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func export(t *testing.T, a *app.App) string {
	var file strings.Builder
	Must(a.Backup.ExportTo(t.Context(), &file))
	return file.String()
}

func restore(t *testing.T, a *app.App, file string) (backup.Tally, error) {
	path := filepath.Join(t.TempDir(), "backup.jsonl")
	OK(t, os.WriteFile(path, []byte(file), 0o600))
	return a.Backup.Import(t.Context(), path)
}

// used returns an app with a listing, a lossy puzzle, a queued result, a run and its alert.
func used(t *testing.T) (*apptest.World, *Clock, *app.App) {
	w, clock, a := setUp(t)
	w.Join(t, a)
	w.Site.SetMarkup(fixtures.PageChanged)
	Must(a.Puzzles.Get(t.Context(), app.GetRequest{Output: t.TempDir()}))
	Must(a.Results.SubmitSolve(t.Context(), "", app.Solve{When: "today", Time: "91", Completion: "clean"}))
	Must(a.Watches.Selected()[0].Check(t.Context()))
	w.Site.SetMarkup(0)
	return w, clock, a
}

func TestBackupRoundTrip(t *testing.T) {
	w, _, a := used(t)
	file := export(t, a)
	credentials := string(Must(os.ReadFile(filepath.Join(w.Config.DataDir, "boards", "player-me.credentials.json"))))
	for _, secret := range append(regexp.MustCompile(`[A-Z2-7]{26}`).FindAllString(credentials, 2), fixtures.GitHubToken) {
		Equal(t, "a secret in the backup", strings.Contains(file, secret), false)
	}

	_, _, empty := setUp(t)
	Equal(t, "first import", Must(restore(t, empty, file)), backup.Tally{Records: 5, Merged: 5})
	asNotepadSavesIt := "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n") + "\r\n"
	Equal(t, "second import", Must(restore(t, empty, asNotepadSavesIt)), backup.Tally{Records: 5})
	Equal(t, "exported again", export(t, empty), file)
}

func TestOldBackupUndoesNothing(t *testing.T) {
	w, clock, a := used(t)
	old := export(t, a)
	clock.Advance(25 * time.Hour)
	Must(a.Results.FlushAll(t.Context()))
	Must(a.Puzzles.Get(t.Context(), app.GetRequest{When: "2026-12", Output: t.TempDir()}))
	current := export(t, a)
	w.Boards.TakeRequests()

	Equal(t, "merged", Must(restore(t, a, old)).Merged, 0)
	Must(a.Results.FlushAll(t.Context()))
	Equal(t, "sent again", len(w.Boards.TakeRequests()), 0)
	Equal(t, "records", export(t, a), current)

	_, _, behind := setUp(t)
	Must(restore(t, behind, old))
	Must(restore(t, behind, current))
	Equal(t, "records after catching up", export(t, behind), current)
}

func TestImportedOlderResultIsNotSentAfterANewer(t *testing.T) {
	_, _, elsewhere := used(t)
	w, clock, a := setUp(t)
	w.Join(t, a)
	a.Results.Deliver(t.Context(), Must(a.Results.SubmitBodies(t.Context(), "", strings.NewReader(apptest.Body(clock.Now(), clock.Now().Add(time.Hour), 5000)))))
	Must(restore(t, a, export(t, elsewhere)))
	Must(a.Results.FlushAll(t.Context()))
	Equal(t, "state", Must(a.Results.Outbox(t.Context(), false)).Entries[0].State, "superseded")
	Equal(t, "on the server", w.Boards.Results("Solver")[fixtures.Daily(clock.Now()).ID].ElapsedMs, 5000)
}

func TestUnknownFieldsSurviveRewriteAndBackup(t *testing.T) {
	_, _, a := used(t)
	file := strings.NewReplacer(`"payload":{`, `"payload":{"novel":1,`, `"puzzle":{`, `"puzzle":{"novel":1,`, `"entries":[{`, `"entries":[{"novel":1,`).Replace(export(t, a))
	w, _, b := setUp(t)
	Must(restore(t, b, file))
	w.Join(t, b)
	p, _, err := b.Puzzles.Puzzle(t.Context(), "newest", archive.Refresh)
	OK(t, err)
	Equal(t, "rewritten", []any{p.Lossy, Must(b.Results.FlushAll(t.Context())).Pending()}, []any{false, 0})
	Equal(t, "unknown fields", strings.Count(export(t, b), `"novel":1`), strings.Count(file, `"novel":1`)-1) // all but the count's
}

func TestNewerDataIsSkippedOrHeld(t *testing.T) {
	_, _, a := used(t)
	lines := strings.SplitAfter(export(t, a), "\n")
	lines[1] = `{"schemaVersion":2,"kind":["anything"]}` + "\n"
	lines[2] = strings.Replace(lines[2], `"version":1`, `"version":2`, 1)
	w, _, b := setUp(t)
	tally, err := restore(t, b, strings.Join(lines, ""))
	Fails(t, err, "skipped 1 of 5", "newer miniwatch")
	Equal(t, "tally", tally, backup.Tally{Records: 5, Merged: 4, Skipped: 1})

	w.Join(t, b)
	held := Must(b.Results.FlushAll(t.Context())).Entries[0]
	Contains(t, string(held.State)+" "+held.Detail, "held needs a newer miniwatch")
	Contains(t, warnings(t, b), "newer_version")
	Contains(t, export(t, b), lines[2])
}

func TestDamagedBackupIsRefusedWhole(t *testing.T) {
	_, _, a := used(t)
	file := export(t, a)
	lines := strings.SplitAfter(file, "\n")
	_, _, b := setUp(t)
	nothing := export(t, b)
	for damaged, message := range map[string]string{
		"":                          "line 1: the file is cut off",
		strings.Join(lines[:5], ""): "line 6: the file is cut off",
		file[:len(lines[0])+99]:     "line 2: expected one JSON envelope",
		strings.Join(lines[1:], ""): "line 5: the file should hold 5 records, and holds 4",
		file + lines[0]:             "line 7: there is more after",
		strings.Repeat("[", 1<<20):  "line 1: ",
		strings.Replace(file, `"state":"queued"`, `"state":"lost"`, 1):                         "line 3: an outbox entry cannot be in the state",
		strings.Replace(file, `"width":5,"height":5,"rows"`, `"width":6,"height":5,"rows"`, 1): "line 2: expected 6 cells",
	} {
		_, err := restore(t, b, damaged)
		Fails(t, err, message, "nothing was imported")
		Equal(t, "records", export(t, b), nothing)
	}
	_, err := restore(t, a, strings.ReplaceAll(file, "site.test", "other.test"))
	Equal(t, "another site's backup", miniwatch.ProblemOf(err).Kind, miniwatch.OtherSite)
}

func TestExportIsConsistentUnderWrites(t *testing.T) {
	w, clock, a := setUp(t)
	var writer sync.WaitGroup
	other := w.Open(t)
	writer.Go(func() {
		for i := range 60 {
			Must(other.Results.SubmitBodies(t.Context(), "", strings.NewReader(apptest.Body(clock.Now(), clock.Now(), 5000+i))))
		}
	})
	for range 20 {
		if file := export(t, a); strings.Contains(file, `"kind":"outbox"`) {
			Equal(t, fmt.Sprint("queued entries of one key in\n", file), strings.Count(file, `"state":"queued"`), 1)
		}
	}
	writer.Wait()
}

func FuzzImport(f *testing.F) {
	golden := Must(os.ReadFile(filepath.Join(Root(), "internal", "compat", "testdata", "v1", "backup.jsonl")))
	for line := range strings.Lines(string(golden)) {
		f.Add(line + `{"schemaVersion":1,"kind":"end","payload":{"records":1}}`)
	}
	w := apptest.New(f, NewClock(RecordedAt).Now)
	a := w.Open(f)
	f.Fuzz(func(t *testing.T, file string) {
		if _, err := restore(t, a, file); err == nil {
			Equal(t, "merged by a second import", Must(restore(t, a, file)).Merged, 0)
			Must(a.Status.Read(t.Context(), ""))
		}
	})
}
