package boards_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var tuesday = Must(puzzle.ParseDate("2026-12-15"))

type registry map[puzzle.Date]string

func (r registry) MiniOn(_ context.Context, date puzzle.Date) (string, string, error) {
	return r[date], "", nil
}

func (r registry) DateOf(_ context.Context, id string) (puzzle.Date, error) {
	for date, known := range r {
		if known == id {
			return date, nil
		}
	}
	return puzzle.Date{}, nil
}

type world struct {
	*boards.Client
	t        *testing.T
	store    *outbox.Store
	config   boards.Config
	server   *fixtures.Boards
	registry registry
}

// inWorld runs a test on Tuesday 2026-12-15, with the players ann and bob on a board.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		SleepUntil(RecordedAt)
		dir := t.TempDir()
		w := &world{t: t, server: fixtures.NewBoards(time.Now), registry: registry{}, store: Must(outbox.Open(t.Context(), filepath.Join(dir, "outbox.db"), nil))}
		defer w.store.Close()
		w.config = boards.Config{Dir: dir, URL: "http://boards.test", Registry: w.registry, Transport: fixtures.Network{"boards.test": w.server}}
		w.Client = Must(boards.New(w.store, w.config))
		for _, name := range []string{"ann", "bob"} {
			OK(t, w.Login(t.Context(), name, w.server.AddPlayer(name, true)))
		}
		test(t, w)
	})
}

func solve(id string) boards.Result {
	return boards.NewResult(id, tuesday, boards.Clean, 91*time.Second, time.Now())
}

func (w *world) submit(player string, results ...boards.Result) {
	Must(w.Submit(w.t.Context(), player, results...))
}

// flush returns the entries' states after sending what is due.
func (w *world) flush() string {
	Must(w.Flush(w.t.Context()))
	var states []string
	for _, e := range Must(w.Queue().List(w.t.Context(), outbox.Filter{})) {
		states = append(states, strings.TrimSuffix(string(e.State)+":"+e.Reason, ":"))
	}
	return strings.Join(states, " ")
}

// Each case answers the first of three results: two of ann's, then one of bob's.
func TestWhatEachAnswerMeans(t *testing.T) {
	soft := func(reason string) fixtures.Fault {
		return fixtures.Fault{Status: 202, Body: fmt.Sprintf(`{"accepted":false,"reason":%q}`, reason)}
	}
	const retried = "queued:retrying delivered delivered"
	for name, tt := range map[string]struct {
		answer fixtures.Fault
		states string
		wait   time.Duration // until all are delivered; 0 if that takes a requeue
	}{
		"accepted":           {fixtures.Fault{Status: 202, Body: `{"accepted":true}`}, "delivered delivered delivered", time.Second},
		"no board":           {soft("no_active_source_board"), "held:no_active_source_board held:no_active_source_board delivered", time.Hour},
		"clock ahead":        {soft("implausible_completed_at"), "held:implausible_completed_at delivered delivered", time.Hour},
		"too fast":           {soft("implausible_elapsed_ms"), "rejected:implausible_elapsed_ms delivered delivered", 0},
		"not a daily mini":   {soft("not_challenge_daily_mini"), "rejected:not_challenge_daily_mini delivered delivered", 0},
		"unknown reason":     {soft("moon_phase"), "held:moon_phase delivered delivered", 6 * time.Hour},
		"field code":         {fixtures.BoardsError(400, "published_on"), "rejected:published_on delivered delivered", 0},
		"invalid JSON":       {fixtures.BoardsError(400, "invalid_json"), "rejected:invalid_json delivered delivered", 0},
		"unauthorized":       {fixtures.BoardsError(401, "unauthorized"), "held:unauthorized held:unauthorized delivered", time.Hour},
		"too old":            {fixtures.BoardsError(426, "client_too_old"), "held:client_too_old held:client_too_old held:client_too_old", time.Hour},
		"rate limited":       {fixtures.BoardsError(429, "rate_limited"), "held:rate_limited held:rate_limited delivered", time.Minute},
		"wrong URL":          {fixtures.BoardsError(404, "not_found"), "held:not_found held:not_found held:not_found", time.Hour},
		"internal error":     {fixtures.BoardsError(500, "internal_error"), retried, 5 * time.Second},
		"timeout":            {fixtures.Fault{Hang: true}, retried, 5 * time.Second},
		"lost reply":         {fixtures.Fault{Drop: true, Landed: true}, retried, 5 * time.Second},
		"redirect":           {fixtures.Fault{Status: 307, Header: http.Header{"Location": {"/results"}}}, retried, 5 * time.Second},
		"a proxy's 400":      {fixtures.Fault{Status: 400, Body: "<html>"}, retried, 5 * time.Second},
		"202 with no answer": {fixtures.Fault{Status: 202, Body: "{}"}, retried, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.submit("ann", solve("one"), solve("two"))
				w.submit("bob", solve("one"))
				tt.answer.Times = 1
				w.server.Break(tt.answer)
				Equal(t, "states", w.flush(), tt.states)
				for _, request := range w.server.TakeRequests() {
					Equal(t, "route", request.Path, "/results")
					Contains(t, request.Header.Get("X-Crosscue-Client"), "/0.")
				}
				Equal(t, "states at once", w.flush(), tt.states)
				Equal(t, "requests at once", len(w.server.TakeRequests()), 0)

				if time.Sleep(tt.wait); tt.wait == 0 {
					OK(t, w.Queue().Requeue(t.Context(), 1))
				}
				Equal(t, "states later", w.flush(), "delivered delivered delivered")
			})
		})
	}
}

func TestJoinCreatesOnePlayerAndReleasesResults(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.submit("cy", solve("one"))
		Equal(t, "states", w.flush(), "held:no_credentials")
		_, err := w.Join(t.Context(), "cy", w.server.Invite()+"x", "Cy")
		Fails(t, err, "invalid_or_expired_invite")
		Must(w.Join(t.Context(), "CY", w.server.Invite(), "Cy"))
		Equal(t, "players", w.server.Players(), 3)
		Equal(t, "states", w.flush(), "delivered")

		path := filepath.Join(w.config.Dir, "player-cy.credentials.json")
		Equal(t, "mode", Must(os.Stat(path)).Mode().Perm(), 0o600)
		OK(t, os.WriteFile(path, []byte(strings.Replace(string(Must(os.ReadFile(path))), `"authToken"`, `"novel":1,"authToken"`, 1)), 0o600))
		OK(t, w.Login(t.Context(), "cy", "\uFEFFnew-token\r\n"))
		Contains(t, string(Must(os.ReadFile(path))), `"new-token"`, "recoverySecret", `"novel":1`)
	})
}

func TestRestoreHappensOnlyWhenAsked(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		Must(w.Join(t.Context(), "cy", w.server.Invite(), "Cy"))
		w.server.ReplaceToken("Cy")
		w.submit("cy", solve("one"))
		Equal(t, "states", w.flush(), "held:unauthorized")

		w.server.Break(fixtures.BoardsError(401, "restore_failed"))
		Fails(t, w.Restore(t.Context(), "cy"), "restore_failed")
		w.server.Mend()
		w.server.TakeRequests()
		time.Sleep(2 * time.Hour)
		Equal(t, "states after a failed restore", w.flush(), "held:unauthorized")
		Equal(t, "one probe and no restore", len(w.server.TakeRequests()), 1)

		OK(t, w.Restore(t.Context(), "cy"))
		Equal(t, "states", w.flush(), "delivered")
	})
}

func TestTokenGoesOnlyToItsServer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		other := fixtures.NewBoards(time.Now)
		w.config.URL, w.config.Transport = "http://other.test", fixtures.Network{"other.test": other}
		w.Client = Must(boards.New(w.store, w.config))
		w.submit("ann", solve("one"))
		Equal(t, "states", w.flush(), "held:no_credentials")
		Equal(t, "requests", len(other.TakeRequests()), 0)
	})
}

func TestUpgradeClearsUpdateNeeded(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.server.SetMinimum("1.4.3")
		_, err := w.Standings(t.Context(), "ann")
		Fails(t, err, "client_too_old")
		w.submit("ann", solve("one"))
		Equal(t, "states", w.flush(), "held:client_too_old")
		w.config.ClientHeader = "linux/1.6.1"
		w.Client = Must(boards.New(w.store, w.config))
		Equal(t, "states", w.flush(), "delivered")
	})
}

func TestStaysWithinSixtyWritesAMinute(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for i := range 70 {
			w.submit("ann", solve(fmt.Sprint("mini", i)))
		}
		Must(w.FlushAll(t.Context()))
		Must(Must(boards.New(w.store, w.config)).FlushAll(t.Context()))
		Equal(t, "writes", len(w.server.TakeRequests()), 60)
		time.Sleep(61 * time.Second)
		Equal(t, "delivered a minute later", Must(w.Flush(t.Context())), 10)
	})
}

func TestEligibility(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.registry[tuesday.AddDays(-1)] = "monday"
		for rule, spoil := range map[string]func(*boards.Result){
			"sourceId must be":          func(r *boards.Result) { r.SourceID = "local_import" },
			"1 to 120 characters":       func(r *boards.Result) { r.SourcePuzzleID = strings.Repeat("🐝", 61) },
			"at least 3 seconds":        func(r *boards.Result) { r.ElapsedMs = 2999 },
			"in milliseconds":           func(r *boards.Result) { r.ElapsedMs = int64(91 * time.Second) },
			"completionType":            func(r *boards.Result) { r.CompletionType = "perfect" },
			"Monday-to-Sunday":          func(r *boards.Result) { r.CompletedAt = Time("2026-12-20T19:00:00-05:00") },
			"for 2026-12-14 is monday,": func(r *boards.Result) { r.PublishedOn = tuesday.AddDays(-1) },
			"publishedOn is needed":     func(r *boards.Result) { r.PublishedOn = puzzle.Date{} },
		} {
			bad := solve("two")
			spoil(&bad)
			_, err := w.Submit(t.Context(), "ann", solve("one"), bad)
			Fails(t, err, rule)
			broken, _ := errors.AsType[*boards.IneligibleError](err)
			Equal(t, "index", broken.Index, 1)
		}
		Equal(t, "entries", w.flush(), "")

		early := solve("monday") // as the app stores it east of UTC
		early.PublishedOn, early.CompletedAt = tuesday.AddDays(-3), Time("2026-12-21T08:59:00+09:00")
		Equal(t, "date", Must(w.Submit(t.Context(), "ann", early))[0].Payload.PublishedOn, tuesday.AddDays(-1))
	})
}

func TestDateAloneWaitsForItsID(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.submit("ann", solve(""))
		w.submit("bob", solve(""))
		time.Sleep(time.Minute)
		w.submit("ann", solve("today"))
		Equal(t, "states", w.flush(), "held:awaiting_id held:awaiting_id delivered")
		w.registry[tuesday] = "today"
		Equal(t, "states", w.flush(), "superseded delivered delivered")
		Equal(t, "ann's", w.server.Results("ann")["today"].CompletedAt, time.Now().UTC())
	})
}

func TestRecordFollowsCorrections(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		on := func(daysAgo int, completion boards.Completion, seconds int) {
			date := tuesday.AddDays(-daysAgo)
			w.submit("ann", boards.NewResult(date.String(), date, completion, time.Duration(seconds)*time.Second, date.Start()))
		}
		check := func(want ...int) {
			t.Helper()
			record := Must(w.Record(t.Context(), "ann"))
			current, best := record.Streaks(tuesday, func(d puzzle.Date) bool { return d == tuesday.AddDays(-2) })
			Equal(t, "solves, streak, best streak, best time", []int{record.Solves(), current, best, int(record.BestMs / 1000)}, want)
		}
		check(0, 0, 0, 0)
		on(3, boards.Clean, 50)
		on(9, boards.Hinted, 20)
		check(2, 0, 1, 50)
		on(1, boards.Clean, 5)
		check(3, 2, 2, 5)
		w.flush()
		on(1, boards.Clean, 55)
		check(3, 2, 2, 50)
		on(0, boards.Clean, 40)
		check(4, 3, 3, 40)
		OK(t, w.Queue().Drop(t.Context(), 5))
		check(3, 2, 2, 50)
	})
}
