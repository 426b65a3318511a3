package app

import (
	"context"

	"github.com/miniwatch/miniwatch/outbox/boards"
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

// Solver returns a player's record. It makes no request. If the archive or
// boards.db fails, it returns the record all the same, and that error.
func (r *Results) Solver(ctx context.Context, player string) (Solver, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Solver{}, err
	}
	record, err := client.Record(ctx, player)
	if err != nil {
		return Solver{}, err
	}
	gaps, gapsErr := r.gaps(ctx)
	solver := Solver{
		Player:      player,
		Solves:      record.Solves(),
		Streak:      r.streakOf(record, gaps),
		BestMs:      record.BestMs,
		SolvedToday: record.Solved(r.today()),
	}
	// Whoever shows a record reads the archive too, but nobody else would name boards.db.
	if err := client.Ping(ctx); err != nil {
		return solver, err
	}
	return solver, gapsErr
}

// gaps returns the days with no mini. With an error it knows of none.
func (r *Results) gaps(ctx context.Context) (archive.Gaps, error) {
	store, err := r.archive.Get(ctx)
	if err != nil {
		return archive.Gaps{}, err
	}
	return store.Gaps(ctx)
}

func (r *Results) streakOf(record boards.Record, gaps archive.Gaps) Streak {
	current, best := record.Streaks(r.today(), gaps.Has)
	return Streak{Current: current, Best: best}
}
