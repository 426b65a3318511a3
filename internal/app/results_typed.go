package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Solve is a result as a person types it.
type Solve struct {
	// When is a WHEN, or a file that [Puzzles.Get] saved, solved or not.
	When string
	// Time may be left to a solved file.
	Time string
	// Completion defaults to what a solved file shows, and else to clean.
	Completion string
	// CompletedAt defaults to now.
	CompletedAt string
	// Offline forbids asking Crosshare.
	Offline bool
}

// SubmitSolve queues one typed result.
func (r *Results) SubmitSolve(ctx context.Context, player string, typed Solve) (Entries, error) {
	claimed, err := parseSolve(typed, r.now())
	if err != nil {
		return Entries{}, err
	}
	var result boards.Result
	if r.puzzles.IsFile(typed.When) {
		result, err = r.resultOfFile(ctx, typed, claimed)
	} else {
		result, err = r.resultOfWhen(ctx, player, typed, claimed)
	}
	if err != nil {
		return Entries{}, err
	}

	listings := r.newListingCheck(ctx, typed.Offline)
	listings.confirm(ctx, result)
	listings.learnDate(ctx, result)
	if result.PublishedOn.IsZero() {
		// With its former day, a withdrawn id is refused as such, and not as unknown.
		day, _ := r.puzzles.Registry.Find(ctx, result.SourcePuzzleID)
		result.PublishedOn = day.Date
	}
	return r.submit(ctx, player, result)
}

// claim is what a person says of a solve. Its time and completion are nil and "" if they left them out.
type claim struct {
	elapsed     *time.Duration
	completion  boards.Completion
	completedAt time.Time
}

func parseSolve(typed Solve, now time.Time) (claim, error) {
	claimed := claim{completedAt: now.Truncate(time.Millisecond)}
	if typed.Time != "" {
		elapsed, err := boards.ParseElapsed(typed.Time)
		if err != nil {
			return claim{}, err
		}
		claimed.elapsed = &elapsed
	}
	if typed.Completion != "" {
		completion, err := boards.ParseCompletion(typed.Completion)
		if err != nil {
			return claim{}, err
		}
		claimed.completion = completion
	}
	if typed.CompletedAt != "" {
		completedAt, err := boards.ParseInstant(typed.CompletedAt)
		if err != nil {
			return claim{}, err
		}
		claimed.completedAt = completedAt
	}
	return claimed, nil
}

// resultFor needs a claim that has a time.
func (c claim) resultFor(id string, date puzzle.Date) boards.Result {
	return boards.NewResult(id, date, cmp.Or(c.completion, boards.Clean), *c.elapsed, c.completedAt)
}

func (r *Results) resultOfWhen(ctx context.Context, player string, typed Solve, claimed claim) (boards.Result, error) {
	ref, err := r.crosshare.ParseRef(typed.When)
	switch {
	case err != nil:
		return boards.Result{}, fail.Mark(miniwatch.Usage, err)
	case ref == scraper.Ref{}:
		return boards.Result{}, fail.Usage("say which mini was solved, such as today or 2026-11-20: " +
			"the server cannot delete a result sent for the wrong day")
	case claimed.elapsed == nil:
		return boards.Result{}, fail.Usage("say how fast it was solved, such as --time 1:31")
	case ref.Date.After(r.today()):
		return boards.Result{}, fail.New(miniwatch.NotFound, "%s", minis.Missing(ref.Date.Start(), r.now()))
	}
	saysToday := strings.EqualFold(strings.TrimSpace(typed.When), "today")
	if saysToday && r.mayMeanYesterday(ctx, player, ref.Date) {
		return boards.Result{}, whichDay(player, typed, claimed, ref.Date)
	}
	return claimed.resultFor(ref.ID, ref.Date), nil
}

// mayMeanYesterday reports whether the player's last download was yesterday's
// mini, as when midnight UTC has passed while they were solving it.
func (r *Results) mayMeanYesterday(ctx context.Context, player string, today puzzle.Date) bool {
	_, _, err := r.puzzles.Puzzle(ctx, today.String(), archive.Offline)
	if err == nil {
		return false
	}
	yesterday := today.AddDays(-1)
	_, freshness, err := r.puzzles.Puzzle(ctx, yesterday.String(), archive.Offline)
	if err != nil || clock.Elapsed(r.now(), freshness.FetchedAt, 24*time.Hour) {
		return false
	}
	client, err := r.Boards(ctx)
	if err != nil {
		return false
	}
	latest, err := client.Latest(ctx, player, boards.Result{PublishedOn: yesterday})
	return err == nil && latest == nil
}

// whichDay gives the command for each day that "today" may mean.
func whichDay(player string, typed Solve, claimed claim, today puzzle.Date) error {
	flags := " --time " + strings.Join(strings.Fields(typed.Time), "")
	if claimed.completion != "" {
		flags += " --completion " + string(claimed.completion)
	}
	if name, _ := boards.PlayerName(player); name != boards.DefaultPlayer {
		flags += " --player " + name
	}
	if typed.CompletedAt != "" {
		flags += " --completed-at " + claimed.completedAt.Format(time.RFC3339)
	}
	if typed.Offline {
		flags += " --queue-only"
	}
	forYesterday := "`miniwatch submit yesterday" + flags + "`"
	if typed.CompletedAt == "" && today == today.Monday() { // Sunday's mini counts only within its own week
		lastMinute := today.Start().Add(-time.Minute).Format(time.RFC3339)
		forYesterday = fmt.Sprintf("`miniwatch submit yesterday%s --completed-at %s` if you finished before midnight",
			flags, lastMinute)
	}
	return fail.Usage("it is %[1]s in UTC, but the mini that you fetched is yesterday's, and it has no result; "+
		"for that one run %[2]s, and for today's run `miniwatch submit %[1]s%[3]s`", today, forYesterday, flags)
}
