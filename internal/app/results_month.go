package app

import (
	"context"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// PlayerMonth is a month of minis, newest first, with what one player has solved.
type PlayerMonth struct {
	Month     scraper.Month       `json:"month"`
	Entries   []PlayerDay         `json:"entries"`
	Freshness miniwatch.Freshness `json:"freshness"`
	// SolvesError says why no day can be shown as solved.
	SolvesError *miniwatch.Problem `json:"solvesError,omitempty"`
}

// PlayerDay is a day of a [PlayerMonth].
type PlayerDay struct {
	archive.Entry
	// Solved is nil unless the player has a result for the day.
	Solved *boards.Solve `json:"solved,omitempty"`
}

// Month returns a typed month, or this one for "". A damaged outbox costs it only the solves.
func (r *Results) Month(ctx context.Context, player, typed string, mode archive.Mode) (PlayerMonth, error) {
	player, err := boards.PlayerName(player)
	if err != nil {
		return PlayerMonth{}, fail.Mark(miniwatch.Usage, err)
	}
	listing, err := r.puzzles.Listing(ctx, typed, mode)
	if err != nil {
		return PlayerMonth{}, err
	}
	solves, solvesErr := r.solvesIn(ctx, player, listing.Month)

	month := PlayerMonth{
		Month:       listing.Month,
		Entries:     make([]PlayerDay, len(listing.Entries)),
		Freshness:   listing.Freshness,
		SolvesError: miniwatch.ProblemOf(solvesErr),
	}
	for i, entry := range listing.Entries {
		month.Entries[i] = PlayerDay{Entry: entry, Solved: solves[entry.Date]}
	}
	return month, nil
}

func (r *Results) solvesIn(
	ctx context.Context, player string, month scraper.Month,
) (map[puzzle.Date]*boards.Solve, error) {
	client, err := r.Boards(ctx)
	if err != nil {
		return nil, err
	}
	solves, err := client.Solves(ctx, player, month.Day(1), month.Last())
	if err != nil {
		return nil, err
	}
	byDate := map[puzzle.Date]*boards.Solve{}
	for _, solve := range solves {
		byDate[solve.Date] = &solve
	}
	return byDate, nil
}
