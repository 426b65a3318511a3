package app

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch"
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
	Player string `json:"player"`
	// Week is the Monday of the week that the weekly figures are for.
	Week      puzzle.Date         `json:"week"`
	Boards    []boards.Board      `json:"boards"`
	Freshness miniwatch.Freshness `json:"freshness"`
}

func standingsOf(player string, s boards.Standings) Standings {
	return Standings{player, s.Week, s.Boards, miniwatch.Freshness{FetchedAt: s.FetchedAt}}
}

// Standings flushes, and then asks the server. If that fails it gives the last standings, as stale.
func (u *Results) Standings(ctx context.Context, player string) (Standings, error) {
	client, player, err := u.BoardsFor(ctx, player)
	if err != nil {
		return Standings{}, err
	}
	stored, haveStored := client.StoredStandings(player)
	patience := submitPatience
	if haveStored {
		patience = standingsPatience
	}
	flushing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = u.flush(flushing, (*boards.Client).FlushAll) // what is left stays in the outbox, with its reason

	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	fetched, err := client.Standings(asking, player)
	switch {
	case err == nil:
		return standingsOf(player, fetched), nil
	case !haveStored || ctx.Err() != nil:
		return Standings{}, err
	}
	last := standingsOf(player, stored)
	last.Freshness.Stale, last.Freshness.Error = true, miniwatch.ProblemOf(err)
	return last, nil
}

// StoredStandings returns each player's last standings. It makes no request.
func (u *Results) StoredStandings(ctx context.Context) (all []Standings, err error) {
	client, err := u.Boards(ctx)
	if err != nil {
		return nil, err
	}
	for _, player := range client.Players() {
		if stored, ok := client.StoredStandings(player); ok {
			last := standingsOf(player, stored)
			last.Freshness.Stale = u.client.Now().Sub(stored.FetchedAt) > StandingsMaxAge || stored.Week != u.client.Today().Monday()
			all = append(all, last)
		}
	}
	return all, nil
}
