package app_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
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

// withoutDigest makes a backup one that may be edited, like those of miniwatch 0.1.
func withoutDigest(file string) string {
	return regexp.MustCompile(`,"sha256":"\w+"`).ReplaceAllString(file, "")
}

// usedRecords is what a backup of [used] holds: two listings, a puzzle, a result, an alert and a run.
const usedRecords = 6

// used returns an app whose puzzle is lossy, and whose result is queued.
func used(t *testing.T) (*apptest.World, *Clock, *app.App) {
	w, clock, a := setUp(t)
	w.Join(t, a)
	w.Site.SetMarkup(fixtures.PageChanged)
	Must(a.Puzzles.Get(t.Context(), app.GetRequest{Output: t.TempDir()}))
	queueResult(t, a, clock.Now(), 91*time.Second)
	apptest.Check(t, a)
	w.Site.SetMarkup(0)
	return w, clock, a
}

func queueResult(t *testing.T, a *app.App, completed time.Time, elapsed time.Duration) {
	id := fixtures.Daily(completed).ID
	result := boards.NewResult(id, puzzle.DateOf(completed), boards.Clean, elapsed, completed)
	Must(Must(a.Results.Boards(t.Context())).Submit(t.Context(), "me", result))
}

// sendResults tries all results, and returns them as they then stand.
func sendResults(t *testing.T, a *app.App) []outbox.Entry[boards.Result] {
	client := Must(a.Results.Boards(t.Context()))
	Must(client.FlushAll(t.Context()))
	return Must(client.Queue().List(t.Context(), outbox.Filter{}))
}

func TestBackupRoundTrip(t *testing.T) {
	t.Parallel()
	w, _, a := used(t)
	file := export(t, a)
	credentials := Must(os.ReadFile(filepath.Join(w.Config.DataDir, "boards", "player-me.credentials.json")))
	secrets := regexp.MustCompile(`[A-Z2-7]{26}`).FindAllString(string(credentials), 2)
	for _, secret := range append(secrets, fixtures.GitHubToken) {
		Equal(t, "a secret in the backup", strings.Contains(file, secret), false)
	}

	_, _, empty := setUp(t)
	Equal(t, "first import", Must(restore(t, empty, file)), backup.Tally{Records: usedRecords, Merged: usedRecords})
	asNotepadSavesIt := "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n") + "\r\n"
	Equal(t, "second import", Must(restore(t, empty, asNotepadSavesIt)), backup.Tally{Records: usedRecords})
	Equal(t, "exported again", export(t, empty), file)
}

func TestOldBackupUndoesNothing(t *testing.T) {
	t.Parallel()
	w, clock, a := used(t)
	old := export(t, a)
	clock.Advance(25 * time.Hour)
	sendResults(t, a)
	Must(a.Puzzles.Get(t.Context(), app.GetRequest{When: "2026-12", Output: t.TempDir()}))
	current := export(t, a)
	w.Boards.TakeRequests()

	Equal(t, "merged", Must(restore(t, a, old)).Merged, 0)
	sendResults(t, a)
	Equal(t, "sent again", len(w.Boards.TakeRequests()), 0)
	Equal(t, "records", export(t, a), current)

	_, _, behind := setUp(t)
	Must(restore(t, behind, old))
	Must(restore(t, behind, current))
	Equal(t, "records after catching up", export(t, behind), current)
}

func TestImportedOlderResultIsNotSentAfterANewer(t *testing.T) {
	t.Parallel()
	_, _, elsewhere := used(t)
	w, clock, a := setUp(t)
	w.Join(t, a)
	queueResult(t, a, clock.Now().Add(time.Hour), 5*time.Second)
	sendResults(t, a)
	Must(restore(t, a, export(t, elsewhere)))
	Equal(t, "state", sendResults(t, a)[1].State, outbox.Superseded)
	Equal(t, "on the server", w.Boards.Results("Solver")[fixtures.Daily(clock.Now()).ID].ElapsedMs, 5000)
}

func TestUnknownFieldsSurviveRewriteAndBackup(t *testing.T) {
	t.Parallel()
	_, _, a := used(t)
	addNovel := strings.NewReplacer(
		`"payload":{`, `"payload":{"novel":1,`,
		`"puzzle":{`, `"puzzle":{"novel":1,`,
		`"entries":[{`, `"entries":[{"novel":1,`,
	)
	file := addNovel.Replace(withoutDigest(export(t, a)))
	w, _, b := setUp(t)
	Must(restore(t, b, file))
	w.Join(t, b)
	p, _, err := b.Puzzles.Puzzle(t.Context(), "newest", archive.Refresh)
	OK(t, err)
	Equal(t, "lossy after a rewrite", p.Lossy, false)
	Equal(t, "state after a rewrite", sendResults(t, b)[0].State, outbox.Delivered)
	allButTheLastLine := strings.Count(file, `"novel":1`) - 1
	Equal(t, "unknown fields", strings.Count(export(t, b), `"novel":1`), allButTheLastLine)
}

func TestNewerDataIsSkippedOrHeld(t *testing.T) {
	t.Parallel()
	_, _, a := used(t)
	lines := strings.SplitAfter(withoutDigest(export(t, a)), "\n")
	const puzzleLine, resultLine = 2, 3
	lines[puzzleLine] = `{"schemaVersion":2,"kind":["anything"]}` + "\n"
	lines[resultLine] = strings.Replace(lines[resultLine], `"version":1`, `"version":2`, 1)
	w, _, b := setUp(t)
	tally, err := restore(t, b, strings.Join(lines, ""))
	Fails(t, err, "skipped 1 of 6", "newer miniwatch")
	Equal(t, "tally", tally, backup.Tally{Records: usedRecords, Merged: usedRecords - 1, Skipped: 1})

	w.Join(t, b)
	held := sendResults(t, b)[0]
	Contains(t, string(held.State)+" "+held.Detail, "held needs a newer miniwatch")
	Contains(t, warnings(t, b), "newer_version")
	Contains(t, export(t, b), lines[resultLine])
}

func TestDamagedBackupIsRefusedWhole(t *testing.T) {
	t.Parallel()
	_, _, a := used(t)
	file := export(t, a)
	lines := strings.SplitAfter(file, "\n")
	editNew := func(from, to string) string { return strings.Replace(file, from, to, 1) }
	editOld := func(from, to string) string { return withoutDigest(editNew(from, to)) }
	_, _, b := setUp(t)
	nothing := export(t, b)
	for _, c := range []struct{ file, want string }{
		{file: "", want: "line 1: the file is cut off"},
		{file: strings.Join(lines[:usedRecords], ""), want: "line 7: the file is cut off"},
		{file: file[:len(lines[0])+99], want: "line 2: expected one JSON envelope"},
		{file: strings.Join(lines[1:], ""), want: "line 6: the file should hold 6 records, and holds 5"},
		{file: file + lines[0], want: "line 8: there is more after"},
		{file: strings.Repeat("[", 1<<20), want: "line 1: "},
		{file: editNew(`:91000,`, `:11000,`), want: "line 7: the records do not match their digest"},
		{file: editOld(`"state":"queued"`, `"state":"lost"`), want: "line 4: an outbox entry cannot be in the state"},
		{file: editOld(`"width":5,"height":5,"rows"`, `"width":6,"height":5,"rows"`), want: "line 3: expected 6 cells"},
		{file: editOld(`:91000,`, `:910,`), want: "line 4: the outbox entry"},
		{file: editOld(`"clean"`, `"cleen"`), want: "line 4: the outbox entry"},
		{file: editOld(`"id/me/madeUp`, `"id/me/modeUp`), want: "line 4: the outbox entry"},
		{file: editOld(`"version":1,"payload":{"id"`, `"version":1,"payload":{"ie"`), want: "line 5: the outbox entry"},
	} {
		_, err := restore(t, b, c.file)
		Fails(t, err, c.want, "nothing was imported")
		Equal(t, "records", export(t, b), nothing)
	}
	_, err := restore(t, a, strings.ReplaceAll(file, "site.test", "other.test"))
	Equal(t, "another site's backup", miniwatch.KindOf(err), miniwatch.OtherSite)
}

func TestDamageMetMidwayKeepsTheEarlierBackup(t *testing.T) {
	t.Parallel()
	w, clock, a := used(t)
	for i := range 40 {
		queueResult(t, a, clock.Now(), time.Duration(100+i)*time.Second)
	}
	path := filepath.Join(t.TempDir(), "backup.jsonl")
	whole := Must(a.Backup.Export(t.Context(), path, false))
	earlier := Must(os.ReadFile(path))
	OK(t, a.Close())
	spoilPageWith(t, filepath.Join(w.Config.DataDir, "outbox.db"), `"elapsedMs":139000`)

	partial, err := w.Open(t).Backup.Export(t.Context(), path, false)
	Fails(t, err, "outbox.db is damaged")
	Equal(t, "kind", miniwatch.KindOf(err), miniwatch.Incomplete)
	Equal(t, "the earlier backup", Must(os.ReadFile(path)), earlier)
	Equal(t, "some results were saved", partial.Records > usedRecords && partial.Records < whole.Records, true)

	_, _, b := setUp(t)
	tally := Must(b.Backup.Import(t.Context(), partial.Path))
	Equal(t, "merged", tally.Merged, partial.Records)
	Contains(t, export(t, b), `"kind":"puzzle"`, `"kind":"run"`)
}

// spoilPageWith overwrites the last page of a database that holds content.
func spoilPageWith(t *testing.T, path, content string) {
	const pageSize = 4096
	file := Must(os.ReadFile(path))
	page := bytes.LastIndex(file, []byte(content)) / pageSize
	copy(file[page*pageSize:], slices.Repeat([]byte{0xee}, pageSize))
	OK(t, os.WriteFile(path, file, 0o600))
}

func TestExportIsConsistentUnderWrites(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	var writer sync.WaitGroup
	other := w.Open(t)
	writer.Go(func() {
		for i := range 60 {
			queueResult(t, other, clock.Now(), time.Duration(5+i)*time.Second)
		}
	})
	for range 20 {
		file := export(t, a)
		if strings.Contains(file, `"kind":"outbox"`) {
			Equal(t, "queued entries of one key in\n"+file, strings.Count(file, `"state":"queued"`), 1)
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
		if _, err := restore(t, a, file); err != nil {
			return
		}
		Equal(t, "merged by a second import", Must(restore(t, a, file)).Merged, 0)
		Must(a.Status.Read(t.Context(), ""))
		export(t, a) // which fails if it has to leave a record out
	})
}
