package boards

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Standings are a player's boards at one time.
type Standings struct {
	// Week is the Monday of the week that the weekly figures are for.
	Week      puzzle.Date `json:"week,omitzero"`
	FetchedAt time.Time   `json:"fetchedAt,omitzero"`
	Boards    []Board     `json:"boards"`
}

// Board is a leaderboard.
type Board struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	PlayerCount int    `json:"playerCount"`
	RankingMode string `json:"rankingMode"`
	MyWeekly    Score  `json:"myWeekly"`
	Weekly      []Row  `json:"weekly,omitempty"`
	Lifetime    []Row  `json:"lifetime,omitempty"`
}

// Score is a rank and its figures. Times are the server's display text, such as "1:31".
type Score struct {
	Rank        int    `json:"rank"`
	OutOf       int    `json:"outOf,omitempty"`
	CleanSolves int    `json:"cleanSolves"`
	AvgClean    string `json:"avgClean"`
	BestClean   string `json:"bestClean"`
	TotalClean  string `json:"totalClean"`
}

// Row is one player's line on a board.
type Row struct {
	Score
	Player struct {
		DisplayName string `json:"displayName"`
		IsMe        bool   `json:"isMe"`
	} `json:"player"`
}

// Standings asks the server for a player's standings, and stores them.
func (c *Client) Standings(ctx context.Context, player string) (Standings, error) {
	player, err := PlayerName(player)
	if err != nil {
		return Standings{}, err
	}
	who, err := c.identity(player)
	if err != nil {
		return Standings{}, err
	}
	now := c.config.Now().UTC()
	var list struct{ Boards []Board }
	if err := c.call(ctx, who, http.MethodGet, "/boards", nil, &list); err != nil {
		return Standings{}, err
	}
	if list.Boards == nil {
		return Standings{}, &Error{Message: "expected a list of boards in its answer, found none"}
	}
	for i := range list.Boards {
		var detail struct{ Weekly, Lifetime []Row }
		if err := c.call(ctx, who, http.MethodGet, "/boards/"+url.PathEscape(list.Boards[i].ID), nil, &detail); err != nil {
			return Standings{}, err
		}
		list.Boards[i].Weekly, list.Boards[i].Lifetime = detail.Weekly, detail.Lifetime
	}
	// The server does not say which week it means.
	standings := Standings{Week: puzzle.DateOf(now).Monday(), FetchedAt: now, Boards: list.Boards}
	return standings, disk.Store(c.path(player, "standings.json"), storedStandings{who.url, standings})
}

type storedStandings struct {
	Server string `json:"server"`
	Standings
}

// StoredStandings returns a player's last standings from the server in use, if
// there are any. It makes no request.
func (c *Client) StoredStandings(player string) (Standings, bool) {
	player, _ = PlayerName(player)
	who, _ := c.identity(player)
	stored, err := disk.Load[storedStandings](c.path(player, "standings.json"))
	return stored.Standings, err == nil && stored.Server != "" && stored.Server == who.url
}
