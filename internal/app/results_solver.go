package app

import (
	"context"
	"net/url"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// Solver is a player's record, from the results that they submitted.
type Solver struct {
	Player      string `json:"player"`
	Solves      int    `json:"solves"`
	Streak      Streak `json:"streak"`
	BestMs      int64  `json:"bestMs,omitempty"`
	SolvedToday bool   `json:"solvedToday"`
}

// Streak counts minis solved in a row.
type Streak struct {
	Current int `json:"current"`
	Best    int `json:"best"`
}

// Solver returns a player's record. It makes no request.
func (u *Results) Solver(ctx context.Context, player string) (Solver, error) {
	client, player, err := u.BoardsFor(ctx, player)
	if err != nil {
		return Solver{}, err
	}
	record, err := client.Record(ctx, player)
	if err != nil {
		return Solver{}, err
	}
	store, err := u.archive.Get(ctx)
	if err != nil {
		return Solver{}, err
	}
	gaps, err := store.Gaps(ctx)
	today := u.client.Today()
	solver := Solver{Player: player, Solves: record.Solves(), BestMs: record.BestMs, SolvedToday: record.Solved(today)}
	solver.Streak.Current, solver.Streak.Best = record.Streaks(today, gaps.Has)
	return solver, err
}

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
	PuzzleID string `json:"puzzleId"`
	Title    string `json:"title"`
	Route    string `json:"route"`
	Status   string `json:"status"`
}

// Widget makes no request. It is stale while today's mini is not stored.
func (u *Results) Widget(ctx context.Context, player string) (Widget, error) {
	solver, err := u.Solver(ctx, player)
	if err != nil {
		return Widget{}, err
	}
	widget := Widget{Version: WidgetVersion, Streak: solver.Streak}
	p, freshness, err := u.puzzles.Puzzle(ctx, "today", archive.Offline)
	if miniwatch.KindOf(err) == scraper.NotFound {
		listing, _ := u.puzzles.Listing(ctx, "", archive.Offline) // for its age, if there is one
		widget.Freshness = miniwatch.Freshness{Stale: true, FetchedAt: listing.Freshness.FetchedAt}
		return widget, nil
	}
	if err != nil {
		return Widget{}, err
	}
	widget.Freshness, widget.Today = freshness, &WidgetToday{p.ID, p.Title, "/solve/" + url.QueryEscape(p.ID), "new"}
	if solver.SolvedToday {
		widget.Today.Status = "solved"
	}
	return widget, nil
}
