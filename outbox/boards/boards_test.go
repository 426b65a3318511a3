package boards_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var tuesday = Must(puzzle.ParseDate("2026-12-15"))

// registry is a [boards.Registry] that never expires.
type registry map[puzzle.Date]string

func (r registry) MiniOn(_ context.Context, date puzzle.Date) (id, title string, err error) {
	if r[date] == "" {
		return "", "", nil
	}
	return r[date], "Title of " + r[date], nil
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
	// clockError is how far our clock is ahead of the true one, which the server has.
	clockError time.Duration
}

// inWorld runs a test on Tuesday 2026-12-15, with the players ann and bob on a board.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		SleepUntil(RecordedAt)
		dir := t.TempDir()
		w := &world{t: t, server: fixtures.NewBoards(time.Now), registry: registry{}}
		now := func() time.Time { return time.Now().Add(w.clockError) }
		w.store = Must(outbox.Open(t.Context(), filepath.Join(dir, "outbox.db"), now))
		t.Cleanup(func() { OK(t, w.store.Close()) })
		w.config = boards.Config{
			Dir:       dir,
			URL:       "http://boards.test",
			Registry:  w.registry,
			Transport: fixtures.Network{"boards.test": w.server},
			Now:       now,
		}
		w.restart()
		t.Cleanup(func() { OK(t, w.Close()) })
		for _, name := range []string{"ann", "bob"} {
			OK(t, w.Login(t.Context(), name, w.server.AddPlayer(name, true)))
		}
		test(t, w)
	})
}

// restart replaces the client with one that has the world's config, as a new process would.
func (w *world) restart() {
	OK(w.t, w.Close())
	w.Client = Must(boards.New(w.store, w.config))
}

func solve(id string) boards.Result {
	return boards.NewResult(id, tuesday, boards.Clean, 91*time.Second, time.Now())
}

func (w *world) submit(player string, results ...boards.Result) {
	Must(w.Submit(w.t.Context(), player, results...))
}

func (w *world) entries() []outbox.Entry[boards.Result] {
	return Must(w.Queue().List(w.t.Context(), outbox.Filter{}))
}

// flush returns the entries' states after sending what is due.
func (w *world) flush() string {
	Must(w.Flush(w.t.Context()))
	var states []string
	for _, entry := range w.entries() {
		states = append(states, strings.TrimSuffix(string(entry.State)+":"+entry.Reason, ":"))
	}
	return strings.Join(states, " ")
}

// requests returns how many the server has had since the last call.
func (w *world) requests() int { return len(w.server.TakeRequests()) }

func (w *world) path(name string) string { return filepath.Join(w.config.Dir, name) }

func TestWrongCallsFailWithoutPanic(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	for _, client := range []*boards.Client{nil, {}} {
		errs := []error{
			client.Ping(ctx),
			client.Login(ctx, "me", "token"),
			client.Restore(ctx, "me"),
			errorOf(client.Join(ctx, "me", "https://boards.example/join/x", "Me")),
			errorOf(client.Create(ctx, "me", boards.NewBoard{Name: "Club"}, "Me")),
			errorOf(client.Submit(ctx, "me", boards.Result{})),
			errorOf(client.SubmitAll(ctx, "me", nil)),
			errorOf(client.Latest(ctx, "me", boards.Result{})),
			errorOf(client.Resolve(ctx)),
			errorOf(client.Flush(ctx)),
			errorOf(client.FlushAll(ctx)),
			errorOf(client.CatchUp(ctx)),
			errorOf(client.Standings(ctx, "me")),
			errorOf(client.StoredStandings(ctx, "me")),
			errorOf(client.Record(ctx, "me")),
			errorOf(client.Solves(ctx, "me", tuesday, tuesday)),
			errorOf(boards.New(nil, boards.Config{Dir: "boards"})),
			errorOf(boards.ReadResults(nil)),
		}
		for i, err := range errs {
			Equal(t, fmt.Sprint("kind of call ", i), miniwatch.KindOf(err), miniwatch.Usage)
		}
		Equal(t, "players", client.Players(), nil)
		Equal(t, "queue", client.Queue(), nil)
		OK(t, client.Close())
	}

	record := boards.Record{Runs: []boards.Run{{First: tuesday.AddDays(-5), Days: 2}}}
	current, best := record.Streaks(tuesday, nil)
	Equal(t, "streaks with no function for gaps", []int{current, best}, []int{0, 2})
}

func errorOf[T any](_ T, err error) error { return err }
