package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// beat is the pause that lets a person read along.
const beat = 400 * time.Millisecond

// story breaks the stand-ins, and reports what the daemon then does.
type story struct {
	say    func(format string, args ...any)
	page   string // the daemon's address
	app    *app.App
	site   *fixtures.Crosshare
	hub    *fixtures.GitHub
	boards *fixtures.Boards
}

// A scene returns the lines that tell what happened in it.
type scene func(context.Context) ([]string, error)

func (s *story) tell(ctx context.Context) error {
	for i, play := range []scene{s.download, s.breakTheApp, s.breakEverything, s.holdResult, s.recover} {
		if err := clock.Sleep(ctx, beat); err != nil {
			return err
		}
		lines, err := play(ctx)
		if err != nil {
			return fmt.Errorf("step %d of the demo: %w", i+1, err)
		}
		s.say("%d. %s", i+1, lines[0])
		for _, line := range lines[1:] {
			s.say("   %s", line)
		}
	}
	return nil
}

func (s *story) check(ctx context.Context) (watch.Checked, error) {
	checked, err := s.app.Watches.Check(ctx)
	if err == nil && checked.Undelivered != nil {
		return checked, errors.New(checked.Undelivered.Message)
	}
	return checked, err
}

func (s *story) download(ctx context.Context) ([]string, error) {
	mini, _, err := s.app.Puzzles.Puzzle(ctx, "newest", archive.Default)
	if err != nil {
		return nil, err
	}
	return []string{fmt.Sprintf("Downloaded the mini of %s, %q.", mini.Date, mini.Title)}, nil
}

func (s *story) breakTheApp(ctx context.Context) ([]string, error) {
	s.hub.AddCommit(app.DefaultSourceRepo, fixtures.Commit{
		Message: "Tidy the attributes of the data script",
		Paths:   []string{"app/pages/dailyminis/month.tsx"},
	})
	s.site.SetMarkup(fixtures.TagReordered)
	_, freshness, err := s.app.Puzzles.Puzzle(ctx, "newest", archive.Refresh)
	if err != nil {
		return nil, err
	}
	checked, err := s.check(ctx)
	if err != nil {
		return nil, err
	}

	lines := []string{
		"Crosshare swaps two attributes of a script tag.",
		fmt.Sprintf("Our own parser still downloads the mini: stale is %t.", freshness.Stale),
		fmt.Sprintf("The canary says: %s.", checked.Headline),
	}
	for _, change := range checked.Changes {
		lines = append(lines, "Changed: "+change.String())
	}
	for _, commit := range checked.Suspects {
		lines = append(lines, "Suspect: "+watch.SuspectLine(commit))
	}
	return append(lines,
		fmt.Sprintf("Its issue #%d is %s: %s", checked.Issue.Number, checked.Issue.Action, checked.Issue.URL),
		fmt.Sprintf("The run's page: %s/runs/%s", s.page, checked.ID),
	), nil
}

func (s *story) breakEverything(ctx context.Context) ([]string, error) {
	s.site.SetMarkup(fixtures.Redesigned)
	mini, freshness, err := s.app.Puzzles.Puzzle(ctx, "newest", archive.Refresh)
	if err != nil {
		return nil, err
	}
	const line = "Crosshare is redesigned. %q still opens from the archive, and says so: stale is %t."
	return []string{fmt.Sprintf(line, mini.Title, freshness.Stale)}, nil
}

func (s *story) holdResult(ctx context.Context) ([]string, error) {
	client, err := s.app.Results.Boards(ctx)
	if err != nil {
		return nil, err
	}
	s.boards.AddPlayer("Rival", true)
	if _, err := client.Join(ctx, "me", s.boards.Invite(), "Solver"); err != nil {
		return nil, err
	}
	s.boards.Break(fixtures.BoardsError(http.StatusInternalServerError, "internal_error"))
	solve := app.Solve{When: "today", Time: "1:31", Completion: "clean"}
	if _, err := s.app.Results.SubmitSolve(ctx, "me", solve); err != nil {
		return nil, err
	}
	state, err := s.flush(ctx)
	if err != nil {
		return nil, err
	}
	const line = "Challenge Boards goes down. A 1:31 solve is safe in the outbox: it is %s."
	return []string{fmt.Sprintf(line, state)}, nil
}

// flush tries to deliver the story's one result, and returns its state.
func (s *story) flush(ctx context.Context) (outbox.State, error) {
	client, err := s.app.Results.Boards(ctx)
	if err != nil {
		return "", err
	}
	if _, err := client.FlushAll(ctx); err != nil {
		return "", err
	}
	results, err := client.Queue().List(ctx, outbox.Filter{})
	if err != nil {
		return "", err
	}
	return results[0].State, nil
}

func (s *story) recover(ctx context.Context) ([]string, error) {
	s.site.SetMarkup(0)
	s.boards.Mend()
	checked, err := s.check(ctx)
	if err != nil {
		return nil, err
	}
	if _, _, err := s.app.Puzzles.Puzzle(ctx, "newest", archive.Refresh); err != nil {
		return nil, err
	}
	state, err := s.flush(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := s.app.Results.Standings(ctx, "me"); err != nil {
		return nil, err
	}
	const line = "Both recover. The canary says %s, issue #%d is %s, and the result is %s."
	return []string{fmt.Sprintf(line, checked.Status, checked.Issue.Number, checked.Issue.Action, state)}, nil
}
