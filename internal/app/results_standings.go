package app

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	// standingsPatience bounds the flush and the fetch, each, when there are stored standings to show.
	standingsPatience = 3 * time.Second
	// StandingsMaxAge is how long stored standings count as fresh.
	StandingsMaxAge = time.Hour
)

// Standings are a player's boards.
type Standings struct {
	// Player is the local name, which tells apart the standings of two players on one board.
	Player string `json:"player"`
	// Week is the Monday of the week that the weekly figures are for.
	Week      puzzle.Date         `json:"week"`
	Boards    []boards.Board      `json:"boards"`
	Freshness miniwatch.Freshness `json:"freshness"`
}

func standingsOf(player string, stored boards.Standings) Standings {
	return Standings{
		Player:    player,
		Week:      stored.Week,
		Boards:    stored.Boards,
		Freshness: miniwatch.Freshness{FetchedAt: stored.FetchedAt},
	}
}

// Standings flushes, and then asks the server. If that fails, or the server has
// asked us to wait, it gives the last standings, as stale.
func (r *Results) Standings(ctx context.Context, player string) (Standings, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Standings{}, err
	}
	stored, err := client.StoredStandings(ctx, player)
	haveStored := err == nil
	patience := deliveryPatience
	if haveStored {
		patience = standingsPatience
	}

	flushing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = r.send(flushing, client, client.CatchUp) // what is left stays in the outbox, with its reason

	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	fetched, err := client.Standings(asking, player)
	if err == nil {
		return standingsOf(player, fetched), nil
	}
	if !haveStored || ctx.Err() != nil {
		return Standings{}, err
	}
	last := standingsOf(player, stored)
	last.Freshness.Stale = true
	last.Freshness.Error = miniwatch.ProblemOf(err)
	return last, nil
}

// StoredStandings returns each player's last standings. It makes no request.
// It leaves out those that cannot be read; [Results.Solver] names a damaged boards.db.
func (r *Results) StoredStandings(ctx context.Context) ([]Standings, error) {
	client, err := r.Boards(ctx)
	if err != nil {
		return nil, err
	}
	var all []Standings
	for _, player := range client.Players() {
		stored, err := client.StoredStandings(ctx, player)
		if err != nil {
			continue
		}
		isOld := clock.Elapsed(r.now(), stored.FetchedAt, StandingsMaxAge)
		last := standingsOf(player, stored)
		last.Freshness.Stale = isOld || stored.Week != r.today().Monday()
		all = append(all, last)
	}
	return all, nil
}
