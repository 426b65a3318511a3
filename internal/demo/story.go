package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// beat is the pause that lets a person read along.
const beat = 500 * time.Millisecond

// story breaks the stand-ins, and reports what the daemon then does.
type story struct {
	say    func(format string, args ...any)
	app    *app.App
	site   *fixtures.Crosshare
	hub    *fixtures.GitHub
	boards *fixtures.Boards
}

func (s *story) tell(ctx context.Context) error {
	for n, scene := range []func(context.Context) (string, error){s.download, s.breakMarkup, s.stayUsable, s.holdResult, s.recover} {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(beat):
		}
		line, err := scene(ctx)
		if err != nil {
			return fmt.Errorf("step %d of the demo: %w", n+1, err)
		}
		s.say("%d. %s", n+1, line)
	}
	return nil
}

func (s *story) download(ctx context.Context) (string, error) {
	p, _, err := s.app.Puzzles.Puzzle(ctx, "newest", archive.Default)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Downloaded the mini of %s, %q (%d×%d).", p.Date, p.Title, p.Width, p.Height), nil
}

func (s *story) runCanary(ctx context.Context) (watch.Checked, error) {
	checked, err := s.app.Watches.Selected()[0].Check(ctx)
	if err == nil && checked.Undelivered != nil {
		err = errors.New(checked.Undelivered.Message)
	}
	return checked, err
}

func (s *story) breakMarkup(ctx context.Context) (string, error) {
	s.site.SetMarkup(fixtures.Redesigned)
	checked, err := s.runCanary(ctx)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Crosshare's markup breaks. The canary finds %q, and issue #%d is %s: %s",
		checked.Diagnosis(), checked.Issue.Number, checked.Issue.Action, checked.Issue.URL), nil
}

func (s *story) stayUsable(ctx context.Context) (string, error) {
	p, freshness, err := s.app.Puzzles.Puzzle(ctx, "newest", archive.Refresh)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%q still opens from the archive, and says so: stale is %t.", p.Title, freshness.Stale), nil
}

func (s *story) holdResult(ctx context.Context) (string, error) {
	client, err := s.app.Results.Boards(ctx)
	if err != nil {
		return "", err
	}
	s.boards.AddPlayer("Rival", true)
	if _, err := client.Join(ctx, "me", s.boards.Invite(), "Solver"); err != nil {
		return "", err
	}
	s.boards.Break(fixtures.BoardsError(http.StatusInternalServerError, "internal_error"))
	queued, err := s.app.Results.SubmitSolve(ctx, "me", app.Solve{When: "today", Time: "1:31", Completion: "clean"})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Challenge Boards goes down. A 1:31 solve is held safe in the outbox: it is %s.", s.app.Results.Deliver(ctx, queued).Entries[0].State), nil
}

func (s *story) recover(ctx context.Context) (string, error) {
	s.site.SetMarkup(0)
	s.boards.Mend()
	checked, err := s.runCanary(ctx)
	if err != nil {
		return "", err
	}
	if _, _, err := s.app.Puzzles.Puzzle(ctx, "newest", archive.Refresh); err != nil {
		return "", err
	}
	if _, err := s.app.Results.Standings(ctx, "me"); err != nil { // which flushes first
		return "", err
	}
	results, err := s.app.Results.Outbox(ctx, true)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Both recover. The canary says %s, issue #%d is %s, and the result is %s.",
		checked.Status, checked.Issue.Number, checked.Issue.Action, results.Entries[0].State), nil
}
