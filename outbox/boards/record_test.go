package boards_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// solveOn submits ann's result for the mini of some days ago, completed on its own day.
func (w *world) solveOn(daysAgo int, completion boards.Completion, seconds int) {
	date := tuesday.AddDays(-daysAgo)
	w.submit("ann", boards.NewResult(date.String(), date, completion, time.Duration(seconds)*time.Second, date.Start()))
}

// checkRecord compares ann's solves, streak, best streak and best time. Last Sunday had no mini.
func (w *world) checkRecord(want ...int) {
	w.t.Helper()
	record := Must(w.Record(w.t.Context(), "ann"))
	current, best := record.Streaks(tuesday, func(date puzzle.Date) bool { return date == tuesday.AddDays(-2) })
	got := []int{record.Solves(), current, best, int(record.BestMs / 1000)}
	Equal(w.t, "solves, streak, best streak, best time", got, want)
}

func TestRecordFollowsCorrections(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.checkRecord(0, 0, 0, 0)
		w.solveOn(3, boards.Clean, 50)
		w.solveOn(9, boards.Hinted, 20)
		w.checkRecord(2, 0, 1, 50)
		w.solveOn(1, boards.Clean, 5)
		w.checkRecord(3, 2, 2, 5)
		w.flush()
		w.solveOn(1, boards.Clean, 55)
		w.checkRecord(3, 2, 2, 50)
		w.solveOn(0, boards.Clean, 40)
		w.checkRecord(4, 3, 3, 40)
		OK(t, w.Queue().Drop(t.Context(), 5))
		w.checkRecord(3, 2, 2, 50)

		Equal(t, "the last four days", Must(w.Solves(t.Context(), "ann", tuesday.AddDays(-3), tuesday)), []boards.Solve{
			{Date: tuesday.AddDays(-3), Completion: boards.Clean, ElapsedMs: 50_000},
			{Date: tuesday.AddDays(-1), Completion: boards.Clean, ElapsedMs: 55_000},
		})
	})
}

func TestSolveOfAFutureDayLeavesTheStreakAlone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.solveOn(1, boards.Clean, 50)
		w.solveOn(0, boards.Clean, 50)
		w.solveOn(-400, boards.Clean, 50)
		w.checkRecord(3, 2, 2, 50)
		w.solveOn(-1, boards.Clean, 50)
		w.checkRecord(4, 2, 2, 50)
	})
}

func TestResultStampedAheadLosesToItsCorrection(t *testing.T) {
	t.Parallel()
	const ahead = 20 * time.Hour
	for name, clockError := range map[string]time.Duration{"mistyped": 0, "by a fast clock": ahead} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.clockError = clockError
				w.submit("ann", boards.NewResult("one", tuesday, boards.Clean, 9*time.Second, time.Now().Add(ahead)))
				w.flush()
				w.checkRecord(1, 1, 1, 9)

				w.clockError = 0
				time.Sleep(time.Minute)
				w.submit("ann", solve("one"))
				Equal(t, "states", w.flush(), "delivered delivered")
				Equal(t, "on the server", w.server.Results("ann")["one"].ElapsedMs, 91_000)
				w.checkRecord(1, 1, 1, 91)

				time.Sleep(2 * ahead)
				w.restart()
				OK(t, os.Remove(w.path("boards.db")))
				w.checkRecord(1, 1, 1, 91)
			})
		})
	}
}

// The record that is kept up change by change must be the one that a client with no cache adds up.
func TestKeptRecordEqualsARecount(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		ctx := t.Context()
		uncached := Must(boards.New(w.store, w.config))
		OK(t, uncached.Close())
		random := rand.New(rand.NewPCG(11, 13))
		completions := []boards.Completion{boards.Clean, boards.Clean, boards.Hinted, boards.Unsolved}

		for range Size(120, 3000) {
			date := tuesday.AddDays(-random.IntN(10))
			switch random.IntN(10) {
			case 0:
				_ = w.Queue().Drop(ctx, 1+random.Int64N(int64(len(w.entries())+1))) // it may be delivered
			case 1:
				w.registry[date] = date.String()
				Must(w.Resolve(ctx))
			case 2:
				w.flush()
			default:
				ids := []string{"", date.String(), date.String() + "-withdrawn"}
				elapsed := time.Duration(3+random.IntN(100)) * time.Second
				completedAt := date.Start().Add(time.Duration(random.IntN(3)) * time.Hour)
				result := boards.NewResult(ids[random.IntN(3)], date, completions[random.IntN(4)], elapsed, completedAt)
				_, _ = w.Submit(ctx, []string{"ann", "ann", "bob"}[random.IntN(3)], result) // its id may be refused
			}
			if random.IntN(2) == 0 {
				continue
			}
			kept := Must(w.Record(ctx, "ann"))
			Equal(t, "record", fmt.Sprint(kept), fmt.Sprint(Must(uncached.Record(ctx, "ann"))))
			first, last := tuesday.AddDays(-7), tuesday.AddDays(-2)
			Equal(t, "solves", Must(w.Solves(ctx, "ann", first, last)), Must(uncached.Solves(ctx, "ann", first, last)))
		}
		Equal(t, "days were solved", Must(w.Record(ctx, "ann")).Solves() > 3, true)
	})
}
