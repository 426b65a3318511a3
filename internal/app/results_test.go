package app_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// solverScene is a player on a board, on Tuesday 2026-12-15.
type solverScene struct {
	*apptest.World
	*app.Results
	t     *testing.T
	clock *Clock
	app   *app.App
}

func newSolverScene(t *testing.T) solverScene {
	t.Parallel()
	w, clock, a := setUp(t)
	w.Join(t, a)
	w.Boards.TakeRequests()
	return solverScene{World: w, Results: a.Results, t: t, clock: clock, app: a}
}

func (s solverScene) get(when string) *puzzle.Puzzle {
	p, _, err := s.app.Puzzles.Puzzle(s.t.Context(), when, archive.Default)
	OK(s.t, err)
	return p
}

func (s solverScene) submit(solve app.Solve) (app.Entry, error) {
	queued, err := s.SubmitSolve(s.t.Context(), "", solve)
	if err != nil {
		return app.Entry{}, err
	}
	return queued.Entries[0], nil
}

// bodies returns results for count made-up puzzles of today, one a line.
func (s solverScene) bodies(count int) string {
	var file strings.Builder
	for i := range count {
		body := apptest.Body(s.clock.Now(), s.clock.Now(), 91_000)
		file.WriteString(strings.Replace(body, "madeUpMiniOf", fmt.Sprint("mini", i), 1) + "\n")
	}
	return file.String()
}

func (s solverScene) idsOnServer() []string {
	return slices.Sorted(maps.Keys(s.World.Boards.Results("Solver")))
}

// correctToday has Crosshare give today another mini, and lets the stored listing expire.
func (s solverScene) correctToday() (newID string) {
	s.get("today")
	corrected := fixtures.Daily(s.clock.Now())
	corrected.ID = "correctedMiniOfToday"
	s.Site.Publish(s.clock.Now(), corrected)
	s.clock.Advance(2 * time.Hour)
	s.Site.TakeRequests()
	return corrected.ID
}

func TestPassing404DoesNotStrandAResult(t *testing.T) {
	s := newSolverScene(t)
	s.Site.Break(fixtures.Fault{Status: 404})
	queued := Must(s.SubmitSolve(t.Context(), "", app.Solve{When: "yesterday", Time: "91"}))
	Equal(t, "reason", s.Deliver(t.Context(), queued).Entries[0].Reason, "awaiting_id")
	s.Site.Mend()
	s.clock.Advance(time.Hour)
	Equal(t, "delivered", Must(s.Flush(t.Context())).Delivered, 1)
}

func TestOtherDamagedStoresDoNotBlockResults(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"archive.db", "boards/boards.db"} {
		w, clock, a := setUp(t)
		path := filepath.Join(w.Config.DataDir, store)
		OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
		OK(t, os.WriteFile(path, []byte(strings.Repeat("damage ", 100)), 0o600))
		w.Join(t, a)
		body := strings.NewReader(apptest.Body(clock.Now(), clock.Now(), 91000))
		queued := Must(a.Results.SubmitBodies(t.Context(), "", body))
		Equal(t, "state", a.Results.Deliver(t.Context(), queued).Entries[0].State, "delivered")
		Contains(t, warnings(t, a), "storage")

		solver, err := a.Results.Solver(t.Context(), "")
		Fails(t, err, filepath.Base(store), "is damaged")
		Equal(t, "solves", solver.Solves, 1)
		Equal(t, "the widget's streak", Must(a.Results.Widget(t.Context(), "")).Streak.Current, 1)
	}
}

func TestResultQueuedByDateIsDeliveredUnderTheCorrectedID(t *testing.T) {
	for name, queue := range map[string]func(solverScene){
		"typed": func(s solverScene) { Must(s.submit(app.Solve{When: "today", Time: "91", Offline: true})) },
		"posted": func(s solverScene) {
			body := apptest.Body(s.clock.Now(), s.clock.Now(), 91_000)
			body = strings.Replace(body, fixtures.Daily(s.clock.Now()).ID, "", 1)
			Must(s.SubmitBodies(s.t.Context(), "", strings.NewReader(body)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSolverScene(t)
			newID := s.correctToday()
			queue(s)
			Equal(t, "requests in queueing", len(s.Site.TakeRequests()), 0)
			Equal(t, "flush", Must(s.Flush(t.Context())).String(), "Delivered 1 of 1 result.")
			Equal(t, "ids", s.idsOnServer(), []string{newID})
		})
	}
}

func TestCorrectedIDIsAcceptedWithNoRequest(t *testing.T) {
	s := newSolverScene(t)
	oldID := fixtures.Daily(s.clock.Now()).ID
	newID := s.correctToday()
	body := strings.Replace(apptest.Body(s.clock.Now(), s.clock.Now(), 91_000), oldID, newID, 1)
	Must(s.SubmitBodies(t.Context(), "", strings.NewReader(body)))
	Must(s.SubmitFile(t.Context(), "", strings.NewReader(body), true))
	s.DeliverDue(t.Context())
	Equal(t, "requests", len(s.Site.TakeRequests()), 0)
	Equal(t, "ids", s.idsOnServer(), []string{newID})
}

func TestExpiredListingIsRevalidatedBeforeAnIDIsJudged(t *testing.T) {
	s := newSolverScene(t)
	oldID := fixtures.Daily(s.clock.Now()).ID
	newID := s.correctToday()
	withdrawn := strings.NewReader(apptest.Body(s.clock.Now(), s.clock.Now(), 91_000))
	_, err := s.SubmitFile(t.Context(), "", withdrawn, false)
	Fails(t, err, "record 1", newID, oldID, "nothing was queued")
	Equal(t, "date", Must(s.submit(app.Solve{When: newID, Time: "91"})).Result.PublishedOn.String(), "2026-12-15")
	Equal(t, "requests", len(s.Site.TakeRequests()), 1)
	_, err = s.submit(app.Solve{When: oldID, Time: "91"})
	Fails(t, err, "which for 2026-12-15 is "+newID)
}

func TestTodayJustAfterMidnight(t *testing.T) {
	s := newSolverScene(t)
	s.get("today")
	s.clock.Advance(12*time.Hour + 5*time.Minute)
	today := app.Solve{When: "Today", Time: "1:31", Completion: "hinted"}
	_, err := s.submit(today)
	Fails(t, err,
		"`miniwatch submit yesterday --time 1:31 --completion hinted`",
		"`miniwatch submit 2026-12-16 --time 1:31 --completion hinted`")
	Equal(t, "entries", len(Must(s.Entries(t.Context(), outbox.Filter{})).Entries), 0)

	_, err = s.SubmitSolve(t.Context(), "other", app.Solve{When: "2026-12-16", Time: "91"})
	OK(t, err)
	Must(s.submit(app.Solve{When: "yesterday", Time: "91"}))
	Equal(t, "once yesterday's has a result", Must(s.submit(today)).Result.PublishedOn.String(), "2026-12-16")
}

func TestTodayIsPlainOnceItIsStoredOrYesterdaysIsOld(t *testing.T) {
	s := newSolverScene(t)
	s.get("yesterday")
	s.get("today")
	Must(s.SubmitSolve(t.Context(), "first", app.Solve{When: "today", Time: "91"}))
	s.clock.Advance(25 * time.Hour)
	Must(s.SubmitSolve(t.Context(), "second", app.Solve{When: "today", Time: "91"}))
}

func TestSundaysMiniOnMondayGetsACommandThatWorks(t *testing.T) {
	s := newSolverScene(t)
	s.clock.Advance(5*24*time.Hour + 11*time.Hour)
	s.get("today")
	s.clock.Advance(65 * time.Minute)
	_, err := s.submit(app.Solve{When: "today", Time: "91"})
	Fails(t, err, "submit yesterday --time 91 --completed-at 2026-12-20T23:59:00Z` if you finished before midnight")
	Must(s.submit(app.Solve{When: "yesterday", Time: "91", CompletedAt: "2026-12-20T23:59:00Z"}))
}

// save writes p as a solving app would, with progress.
func save(t *testing.T, p puzzle.Puzzle, format puzzle.Format, progress *puzzle.Progress) string {
	p.Progress = progress
	path := filepath.Join(t.TempDir(), "mini."+string(format))
	OK(t, os.WriteFile(path, Must(p.Encode(format)), 0o600))
	return path
}

// withMiddle returns p's solution with another letter in the middle cell.
func withMiddle(p *puzzle.Puzzle, letter string) [][]string {
	fill := slices.Clone(p.Rows)
	fill[2] = slices.Clone(fill[2])
	fill[2][2] = letter
	return fill
}

func TestResultFromASolvedFile(t *testing.T) {
	s := newSolverScene(t)
	mini := s.get("today")
	const middle = 12
	timed := app.Solve{Time: "2m"}
	solved := puzzle.Progress{Fill: mini.Rows, ElapsedMs: 91_000}
	hinted := puzzle.Progress{Fill: mini.Rows, ElapsedMs: 91_000, Revealed: []int{middle}}
	checked := puzzle.Progress{Fill: mini.Rows, ElapsedMs: 91_000, Checked: []int{middle}}
	wrong := puzzle.Progress{Fill: withMiddle(mini, "9"), ElapsedMs: 91_000, Revealed: []int{middle}}
	untimed := puzzle.Progress{Fill: mini.Rows}
	opened := puzzle.Progress{Fill: slices.Repeat([][]string{make([]string, 5)}, 5), ElapsedMs: 9000}
	partial := puzzle.Progress{Fill: withMiddle(mini, ""), ElapsedMs: 91_000}

	for name, tt := range map[string]struct {
		format   puzzle.Format
		progress *puzzle.Progress
		typed    app.Solve
		want     string
	}{
		"clean":              {progress: &solved, want: "91000 clean true"},
		"hinted":             {progress: &hinted, want: "91000 hinted false"},
		"checked":            {progress: &checked, want: "91000 checked false"},
		"wrong":              {progress: &wrong, want: "91000 unsolved false"},
		"partly filled":      {progress: &partial, typed: timed, want: "120000 unsolved false"},
		"claiming less":      {progress: &solved, typed: app.Solve{Completion: "hinted"}, want: "91000 hinted false"},
		"claiming more":      {progress: &wrong, typed: app.Solve{Completion: "clean"}, want: "is unsolved, not clean"},
		"untouched":          {typed: app.Solve{Time: "95"}, want: "95000 clean true"},
		"untouched, no time": {progress: &opened, want: "has not been filled in"},
		"ipuz":               {format: puzzle.IPuz, progress: &untimed, typed: timed, want: "120000 clean true"},
		"ipuz, no time":      {format: puzzle.IPuz, progress: &untimed, want: "has no timer"},
		"ipuz, wrong":        {format: puzzle.IPuz, progress: &wrong, typed: timed, want: "120000 unsolved false"},
	} {
		tt.typed.When = save(t, *mini, cmp.Or(tt.format, puzzle.Puz), tt.progress)
		entry, err := s.submit(tt.typed)
		result := entry.Result
		got := fmt.Sprint(result.ElapsedMs, " ", result.CompletionType, " ", result.CleanSolveEligible)
		if err != nil {
			got = err.Error()
		}
		Contains(t, name+": "+got, tt.want)
	}
}

func TestFileWithNoSolutionIsJudgedByTheArchive(t *testing.T) {
	s := newSolverScene(t)
	mini := s.get("today")
	withoutSolution := func(p puzzle.Puzzle, fill [][]string) app.Solve {
		path := save(t, p, puzzle.IPuz, &puzzle.Progress{Fill: fill})
		doc := Decode[map[string]json.RawMessage](Must(os.ReadFile(path)))
		delete(doc, "solution")
		OK(t, os.WriteFile(path, Must(json.Marshal(doc)), 0o600))
		return app.Solve{When: path, Time: "91", Offline: true}
	}
	Equal(t, "right", Must(s.submit(withoutSolution(*mini, mini.Rows))).Result.CompletionType, boards.Clean)
	wrong := withoutSolution(*mini, withMiddle(mini, "9"))
	Equal(t, "wrong", Must(s.submit(wrong)).Result.CompletionType, boards.Unsolved)

	s.Results = apptest.New(t, s.clock.Now).Open(t).Results // whose archive is empty
	_, err := s.submit(withoutSolution(*mini, mini.Rows))
	Fails(t, err, "cannot count as clean")
}

func TestSubmitSaysWhatItReplaces(t *testing.T) {
	s := newSolverScene(t)
	submit := func(time, completedAt string) *app.Replaced {
		return Must(s.submit(app.Solve{When: "today", Time: time, CompletedAt: completedAt})).Replaces
	}
	Equal(t, "the first", submit("91", ""), nil)
	Equal(t, "a repeat", submit("91", ""), nil)
	Equal(t, "a correction", submit("95", ""), &app.Replaced{ID: 1, ElapsedMs: 91_000, Completion: boards.Clean})
	s.DeliverDue(t.Context())
	Equal(t, "an older one", submit("20", "2026-12-15T01:00:00Z"), nil)

	body := strings.NewReader(apptest.Body(s.clock.Now(), s.clock.Now(), 99_000))
	batch := Must(s.SubmitFile(t.Context(), "", body, true))
	Contains(t, written(batch.Entries(t.Context())), `"replaces":{"id":2,"elapsedMs":95000,"completionType":"clean"}`)
}

func written(entries app.EntrySeq) string {
	var doc strings.Builder
	if err := app.WriteEntries(&doc, entries, nil); err != nil {
		panic(err)
	}
	return doc.String()
}

func idsOf(entries app.Entries) []int64 {
	ids := []int64{}
	for _, entry := range entries.Entries {
		ids = append(ids, entry.ID)
	}
	return ids
}

func TestOutboxInPages(t *testing.T) {
	s := newSolverScene(t)
	ctx := t.Context()
	Equal(t, "empty", written(Must(s.List(ctx, app.OutboxQuery{}))), `{"entries":[]}`+"\n")
	Must(s.SubmitFile(ctx, "", strings.NewReader(s.bodies(2)), true))
	s.DeliverDue(ctx)
	Must(s.SubmitFile(ctx, "", strings.NewReader(s.bodies(5)), true))

	page := func(query app.OutboxQuery) []int64 {
		return idsOf(Decode[app.Entries]([]byte(written(Must(s.List(ctx, query))))))
	}
	Equal(t, "undelivered", page(app.OutboxQuery{}), []int64{3, 4, 5})
	Equal(t, "first page", page(app.OutboxQuery{All: true, Limit: 3}), []int64{1, 2, 3})
	Equal(t, "last page", page(app.OutboxQuery{All: true, After: 3, Limit: 3}), []int64{4, 5})
	Equal(t, "as in memory", written(Must(s.List(ctx, app.OutboxQuery{All: true}))),
		string(Must(json.Marshal(Must(s.Entries(ctx, outbox.Filter{})))))+"\n")
}

func TestListThatBreaksOffIsStillOneObject(t *testing.T) {
	t.Parallel()
	entries := func(yield func(app.Entry, error) bool) {
		if yield(app.Entry{ID: 1}, nil) {
			yield(app.Entry{}, miniwatch.Storage)
		}
	}
	var doc bytes.Buffer
	Fails(t, app.WriteEntries(&doc, entries, nil), "storage")
	got := Decode[struct {
		app.Entries
		Error miniwatch.Problem
	}](doc.Bytes())
	Equal(t, "entries", idsOf(got.Entries), []int64{1})
	Equal(t, "kind", got.Error.Kind, miniwatch.Storage)
}

func TestBadLastRecordQueuesNothing(t *testing.T) {
	s := newSolverScene(t)
	count := Size(600, 20_000)
	_, err := s.SubmitFile(t.Context(), "", strings.NewReader(s.bodies(count)+"{"), true)
	Fails(t, err, fmt.Sprintf("record %[1]d, at line %[1]d", count+1), "nothing was queued")
	Equal(t, "queued", Must(s.Stats(t.Context())).Pending(), 0)
}

func TestFlushSaysWhatItDid(t *testing.T) {
	s := newSolverScene(t)
	Equal(t, "with nothing", Must(s.Flush(t.Context())).String(), "Nothing was waiting.")
	Must(s.SubmitBodies(t.Context(), "", strings.NewReader(s.bodies(3))))
	Must(s.SubmitBodies(t.Context(), "stranger", strings.NewReader(s.bodies(1))))
	refusal := fixtures.BoardsError(400, "published_on")
	refusal.Times = 1
	s.World.Boards.Break(refusal)
	Equal(t, "with some", Must(s.Flush(t.Context())).String(),
		"Delivered 2 of 4 results; 1 rejected; 1 still waiting, safe in the outbox.")
}

func TestAResendThatIsOwedIsShown(t *testing.T) {
	s := newSolverScene(t)
	s.World.Boards.Break(fixtures.Fault{Drop: true, Times: 1})
	for _, typed := range []string{"2:00", "1:00"} {
		Must(s.submit(app.Solve{When: "today", Time: typed}))
		Must(s.Flush(t.Context()))
		s.clock.Advance(time.Second)
	}
	Equal(t, "a warning before", s.warnsOf(miniwatch.ResendOwed), true)

	s.clock.Advance(outbox.DoubtPeriod)
	Equal(t, "the flush", Must(s.Flush(t.Context())).String(), "Sent 1 delivered result once more.")
	Equal(t, "a warning after", s.warnsOf(miniwatch.ResendOwed), false)
}

func (s solverScene) warnsOf(kind miniwatch.Kind) bool {
	warnings := Must(s.app.Status.Read(s.t.Context(), "")).Warnings
	return slices.ContainsFunc(warnings, func(p miniwatch.Problem) bool { return p.Kind == kind })
}

func TestStandingsAreStoredAtOnceForEachPlayer(t *testing.T) {
	s := newSolverScene(t)
	created := Must(s.CreateBoard(t.Context(), "ann", boards.NewBoard{Name: "Teapot Club"}, "Ann"))
	Must(s.Results.Join(t.Context(), "bob", created.InviteLink, "Bob"))
	describe := func() []string {
		var lines []string
		for _, stored := range Must(s.StoredStandings(t.Context())) {
			lines = append(lines, fmt.Sprint(stored.Player, " ", stored.Boards[0].Name, " ", stored.Freshness.Stale))
		}
		return lines
	}
	Equal(t, "standings", describe(), []string{"ann Teapot Club false", "bob Teapot Club false"})
	s.clock.Advance(-time.Hour)
	Equal(t, "stamped by a fast clock", describe(), []string{"ann Teapot Club true", "bob Teapot Club true"})
}

func TestStandingsHonourA429(t *testing.T) {
	s := newSolverScene(t)
	Must(s.Standings(t.Context(), ""))
	s.World.Boards.Break(fixtures.BoardsError(429, "rate_limited"))
	queued := Must(s.SubmitBodies(t.Context(), "", strings.NewReader(s.bodies(1))))
	Equal(t, "state", s.Deliver(t.Context(), queued).Entries[0].State, outbox.Held)
	s.World.Boards.Mend()
	s.World.Boards.TakeRequests()

	Equal(t, "why it is stale", Must(s.Standings(t.Context(), "")).Freshness.Error.Kind, "rate_limited")
	Equal(t, "requests", len(s.World.Boards.TakeRequests()), 0)
	s.clock.Advance(time.Minute)
	Equal(t, "solves a minute later", Must(s.Standings(t.Context(), "")).Boards[0].MyWeekly.CleanSolves, 1)
}

func TestSolvedDays(t *testing.T) {
	s := newSolverScene(t)
	Must(s.submit(app.Solve{When: "yesterday", Time: "91", Completion: "hinted"}))
	Must(s.submit(app.Solve{When: "today", Time: "91", Completion: "unsolved"}))
	days := Must(s.Month(t.Context(), "", "", archive.Default)).Entries
	Equal(t, "today", days[0].Solved, nil)
	hinted := boards.Solve{Date: days[1].Date, Completion: boards.Hinted, ElapsedMs: 91_000}
	Equal(t, "yesterday", *days[1].Solved, hinted)
	Equal(t, "another player's", Must(s.Month(t.Context(), "other", "", archive.Default)).Entries[1].Solved, nil)
}

func TestStatusNamesASenderThatHoldsTheQueue(t *testing.T) {
	s := newSolverScene(t)
	Must(s.submit(app.Solve{When: "today", Time: "91", Offline: true}))

	queue := Must(s.Results.Boards(t.Context())).Queue()
	delivered := Must(queue.FlushAll(t.Context(), func(context.Context, outbox.Entry[boards.Result]) outbox.Outcome {
		Equal(t, "stuck at once", s.warnsOf(miniwatch.SenderStuck), false)
		s.clock.Advance(2 * time.Minute)
		Equal(t, "stuck two minutes later", s.warnsOf(miniwatch.SenderStuck), true)
		return outbox.Deliver()
	}))
	Equal(t, "delivered", delivered, 1)
	Equal(t, "stuck afterwards", s.warnsOf(miniwatch.SenderStuck), false)
}
