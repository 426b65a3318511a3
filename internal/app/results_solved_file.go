package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// completionsBestFirst orders completions by how much they claim.
var completionsBestFirst = []boards.Completion{
	boards.Clean, boards.Checked, boards.Hinted, boards.Revealed, boards.Unsolved,
}

// resultOfFile takes the mini from a puzzle file, and the time and completion too if an app has saved a solve in it.
func (r *Results) resultOfFile(ctx context.Context, typed Solve, claimed claim) (boards.Result, error) {
	path := typed.When
	file, err := r.puzzles.ReadFile(ctx, path)
	if err != nil {
		return boards.Result{}, err
	}
	if file.ID == "" {
		return boards.Result{}, fail.Usage("%s does not say which mini it is; give the mini's date instead", path)
	}

	outcome := r.judge(ctx, file, typed.Offline)
	claimed.completion, err = completionOf(outcome, claimed.completion)
	if err != nil {
		return boards.Result{}, fmt.Errorf("%s: %w", path, err)
	}
	if claimed.elapsed == nil {
		claimed.elapsed, err = timerOf(file, outcome)
		if err != nil {
			return boards.Result{}, fmt.Errorf("%s %w", path, err)
		}
	}
	result := claimed.resultFor(file.ID, file.Date)
	result.PuzzleTitle = file.Title
	return result, nil
}

// judge holds a file's fill against its own solution, or against the archive's if it has none.
func (r *Results) judge(ctx context.Context, file *puzzle.Puzzle, offline bool) puzzle.Outcome {
	outcome := file.Judge()
	if outcome != puzzle.Unverified {
		return outcome
	}
	mode := archive.Default
	if offline {
		mode = archive.Offline
	}
	stored, _, err := r.puzzles.Puzzle(ctx, file.ID, mode)
	if err != nil {
		return puzzle.Unverified
	}
	solved := *stored
	solved.Progress = file.Progress
	return solved.Judge()
}

// completionOf weighs what a file shows against what was typed, which may claim less but not more.
func completionOf(outcome puzzle.Outcome, typed boards.Completion) (boards.Completion, error) {
	if outcome == puzzle.Untouched {
		return typed, nil
	}
	if outcome == puzzle.Unverified {
		if typed == "" || typed == boards.Clean {
			return "", fail.New(miniwatch.Ineligible, "its grid cannot be held against a solution, so it cannot "+
				"count as clean; get the mini again, or say how it was solved with --completion")
		}
		return typed, nil
	}

	shown := boards.Completion(outcome)
	if typed == "" {
		return shown, nil
	}
	if slices.Index(completionsBestFirst, typed) < slices.Index(completionsBestFirst, shown) {
		return "", fail.New(miniwatch.Ineligible,
			"its grid shows a solve that is %s, not %s; leave out --completion", shown, typed)
	}
	return typed, nil
}

func timerOf(file *puzzle.Puzzle, outcome puzzle.Outcome) (*time.Duration, error) {
	if outcome == puzzle.Untouched {
		return nil, fail.Usage("has not been filled in; save it from your solving app, or give --time")
	}
	elapsed := file.Progress.Elapsed()
	if elapsed == 0 {
		return nil, fail.Usage("has no timer; say how fast it was solved, such as --time 1:31")
	}
	return &elapsed, nil
}
