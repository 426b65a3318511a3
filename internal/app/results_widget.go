package app

import (
	"context"
	"errors"
	"net/url"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// WidgetVersion stays 1 while fields are only added.
const WidgetVersion = 1

// Widget has the shape of the Crosscue app's crosscue_widget_v1.
type Widget struct {
	Version int          `json:"version"`
	Streak  Streak       `json:"streak"`
	Today   *WidgetToday `json:"today"`
	// Leaderboard is reserved, and always null.
	Leaderboard *struct{}           `json:"leaderboard"`
	Freshness   miniwatch.Freshness `json:"freshness"`
}

// WidgetToday is today's mini.
type WidgetToday struct {
	// PuzzleID is Crosshare's id. The app makes its own ids when it imports a puzzle.
	PuzzleID string `json:"puzzleId"`
	Title    string `json:"title"`
	// Route has the form of the app's, but with PuzzleID, so it opens nothing in the app.
	Route  string `json:"route"`
	Status string `json:"status"`
	// Page is the path of the puzzle's page on the daemon.
	Page string `json:"page"`
}

// Widget makes no request. It is stale while today's mini is not stored, or the archive fails.
func (r *Results) Widget(ctx context.Context, player string) (Widget, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Widget{}, err
	}
	record, err := client.Record(ctx, player)
	if err != nil {
		return Widget{}, err
	}
	gaps, _ := r.gaps(ctx) // a failure of the archive shows in the freshness
	widget := Widget{Version: WidgetVersion, Streak: r.streakOf(record, gaps)}

	today := r.today()
	mini, freshness, err := r.puzzles.Puzzle(ctx, today.String(), archive.Offline)
	if errors.Is(err, miniwatch.NotFound) {
		listing, _ := r.puzzles.Listing(ctx, "", archive.Offline) // for its age, if there is one
		widget.Freshness = miniwatch.Freshness{Stale: true, FetchedAt: listing.Freshness.FetchedAt}
		return widget, nil
	}
	if errors.Is(err, miniwatch.Storage) {
		widget.Freshness = miniwatch.Freshness{Stale: true, Error: miniwatch.ProblemOf(err)}
		return widget, nil
	}
	if err != nil {
		return Widget{}, err
	}

	widget.Freshness = freshness
	widget.Today = &WidgetToday{
		PuzzleID: mini.ID,
		Title:    mini.Title,
		Route:    "/solve/" + url.QueryEscape(mini.ID),
		Status:   "new",
		Page:     "/puzzles/" + today.String(),
	}
	if record.Solved(today) {
		widget.Today.Status = "solved"
	}
	return widget, nil
}
